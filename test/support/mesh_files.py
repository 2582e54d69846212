"""One tetrahedron in each format, written without the library that reads them."""

import json
import struct

import numpy as np

# In millimetres, and away from the file's origin, so that a lost offset or axis shows.
CORNERS = np.array([(10, 20, 30), (110, 20, 30), (10, 220, 30), (10, 20, 330)], float)
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def _words(values):
    return " ".join(f"{value:g}" for value in np.ravel(values))


def ascii_stl(corners=CORNERS, faces=FACES):
    facets = (
        "facet normal 0 0 0\nouter loop\n"
        + "".join(f"vertex {_words(corners[i])}\n" for i in face)
        + "endloop\nendfacet\n"
        for face in faces
    )
    return f"solid thing\n{''.join(facets)}endsolid thing\n"


def binary_stl():
    rows = (struct.pack("<12fH", 0, 0, 0, *CORNERS[list(face)].ravel(), 0) for face in FACES)
    return b"solid, as some CAD programs begin".ljust(80) + struct.pack("<I", 4) + b"".join(rows)


def obj():
    lines = [f"v {_words(corner)}" for corner in CORNERS]
    return "\n".join(["mtllib lost.mtl", *lines, *(f"f {_words(np.add(f, 1))}" for f in FACES), ""])


def dae(metres):
    """With a unit of so many metres, and the offset in a node."""
    corners = CORNERS / 1000 / metres
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="own" meter="{metres}"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">{_words(corners - corners[0])}</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/><p>{_words(FACES)}</p>
</triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><translate>{_words(corners[0])}</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def glb():
    """In metres, as the format says, with the offset in a node."""
    corners = (CORNERS - CORNERS[0]) / 1000
    data = corners.astype("<f4").tobytes() + np.array(FACES, "<u4").tobytes()
    extent = {"min": corners.min(0).tolist(), "max": corners.max(0).tolist()}
    tree = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": (CORNERS[0] / 1000).tolist()}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": 96}],
        "bufferViews": [{"buffer": 0, "byteOffset": at, "byteLength": 48} for at in (0, 48)],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", **extent},
            {"bufferView": 1, "componentType": 5125, "count": 12, "type": "SCALAR"},
        ],
    }
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", 96, b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def step(prefix="MILLI"):
    """A solid with plane faces, in millimetres or centimetres."""
    corners, lines = CORNERS / {"MILLI": 1, "CENTI": 10}[prefix], []

    def new(entity):
        lines.append(f"#{len(lines) + 1}={entity};")
        return f"#{len(lines)}"

    def triple(kind, values):
        return new(f"{kind}('',({','.join(f'{each:.9f}' for each in values)}))")

    def direction(vector):
        return triple("DIRECTION", vector / np.linalg.norm(vector))

    points = [triple("CARTESIAN_POINT", corner) for corner in corners]
    vertices, edges, faces = [new(f"VERTEX_POINT('',{point})") for point in points], {}, []
    for face in FACES:
        loop = []
        for a, b in zip(face, (*face[1:], face[0]), strict=True):
            if forward := (b, a) not in edges:
                along = new(f"VECTOR('',{direction(corners[b] - corners[a])},1.)")
                line = new(f"LINE('',{points[a]},{along})")
                edges[a, b] = new(f"EDGE_CURVE('',{vertices[a]},{vertices[b]},{line},.T.)")
            edge = edges[(a, b) if forward else (b, a)]
            loop.append(new(f"ORIENTED_EDGE('',*,*,{edge},{'.T.' if forward else '.F.'})"))
        u, v = corners[list(face[1:])] - corners[face[0]]
        axes = f"{points[face[0]]},{direction(np.cross(u, v))},{direction(u)}"
        plane = new("PLANE(''," + new(f"AXIS2_PLACEMENT_3D('',{axes})") + ")")
        bound = new("FACE_OUTER_BOUND(''," + new(f"EDGE_LOOP('',({','.join(loop)}))") + ",.T.)")
        faces.append(new(f"ADVANCED_FACE('',({bound}),{plane},.T.)"))
    solid = new("MANIFOLD_SOLID_BREP(''," + new(f"CLOSED_SHELL('',({','.join(faces)}))") + ")")
    length = new(f"(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.{prefix}.,.METRE.))")
    angle = new("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))")
    space = new(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle})) "
        "REPRESENTATION_CONTEXT('',''))"
    )
    shape = new(f"ADVANCED_BREP_SHAPE_REPRESENTATION('',({solid}),{space})")
    application = new("APPLICATION_CONTEXT('')")
    product = new("PRODUCT('t','t','',(" + new(f"PRODUCT_CONTEXT('',{application},'')") + "))")
    version = new(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
    design = new(f"PRODUCT_DEFINITION_CONTEXT('',{application},'design')")
    definition = new(f"PRODUCT_DEFINITION('','',{version},{design})")
    new(
        f"SHAPE_DEFINITION_REPRESENTATION({new(f'PRODUCT_DEFINITION_SHAPE($,$,{definition})')},{shape})"
    )
    header = "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
    header += "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\n"
    body = "\n".join(lines)
    return f"ISO-10303-21;\nHEADER;\n{header}ENDSEC;\nDATA;\n{body}\nENDSEC;\nEND-ISO-10303-21;\n"
