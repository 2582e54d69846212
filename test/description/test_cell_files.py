"""A cell's file: what its numbers mean, and how each mistake is refused."""

import json
from importlib.resources import files

import numpy as np
import pytest
from lxml import etree
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from arm_description import ArmError, load_cell
from arm_description.cell import meshes, schema
from arm_description.cell.reading import revise_cell
from arm_description.cell.serial import cell_from_json, cell_to_json
from arm_description.dynamics import Dynamics
from support import mesh_files
from support.arms import arm, configurations
from support.mesh_files import CORNERS
from support.oracle import Oracle
from support.urdfs import three_joints, write

HEAD = "units: {length: mm, angle: deg}\narm: industrial6\n"
BUNDLED = sorted((files("arm_description.cell") / "bundled").glob("*.yaml"))
WHOLE = """\
tools:
  cup: {xyz: [0, 0, 140], mass: 0.3, grips: vacuum, shapes: [{sphere: 15, xyz: [0, 0, 120]}]}
frames:
  jig: {frame: table, origin: [100, 0, 0], x: [100, 50, 0], y: [70, 20, 0]}
  table: {xyz: [300, 0, 100], rpy: [0, 0, 90]}
obstacles:
  post: {cylinder: [40, 600], xyz: [450, 400, 300]}
  door: {box: [10, 200, 300], frame: jig, xyz: [0, 0, 150], opens: {when: open, by: [300, 0, 0]}}
parts:
  ball: {sphere: 10, frame: table, xyz: [-200, 0, 0], grid: [2, 1, 2], pitch: [30, 0, 20]}
  carton: {box: [80, 60, 50], mass: 0.8}
conveyors:
  infeed: {from: [-400, 700, 100], to: [-400, 300, 100], speed: 100, feeds: carton, every: 4}
signals:
  vacuum: {output: 0}
  open: {output: 1}
  seen: {input: 0, sensor: {frame: table, xyz: [10, 0, 0], radius: 10}}
  is_open: {input: 1, follows: open, after: 1.5}
"""


@pytest.fixture
def cell(tmp_path):
    """Loads what follows the file's first two lines."""
    return lambda text, head=HEAD: load_cell(write(tmp_path, "cell.yaml", head + text))


def placed_corners(body):
    points = meshes.triangles_of(body.shape).reshape(-1, 3) @ body.pose[:3, :3].T + body.pose[:3, 3]
    return np.unique(points.round(6), axis=0)


def test_frames_nest_in_any_order_and_carry_what_is_in_them(cell):
    whole = cell(WHOLE)
    turned_about = np.diag([-1.0, -1.0, 1.0])
    assert_allclose(whole.frames["jig"][:3], np.c_[turned_about, (0.3, 0.1, 0.1)], atol=1e-12)
    assert_allclose(whole.obstacles["door"].pose[:3, 3], (0.3, 0.1, 0.25))
    assert_allclose(whole.doors["door"].by, (-0.3, 0, 0), atol=1e-12)
    assert whole.obstacles["post"].shape[:2] == ("cylinder", (0.08, 0.08, 0.6))
    centres = [(0.3, y, z) for z in (0.1, 0.12) for y in (-0.2, -0.17)]
    assert list(whole.parts) == ["ball_1", "ball_2", "ball_3", "ball_4"]
    assert_allclose([part.pose[:3, 3] for part in whole.parts.values()], centres)
    assert_allclose(whole.conveyors["infeed"].feeds.pose[:3, 3], (-0.4, 0.7, 0.125))
    assert_allclose(whole.signals["seen"].sensor.centre, (0.3, 0.01, 0.1))
    assert whole.tools["cup"].output == "vacuum"


def test_the_world_is_not_a_link_that_the_arm_happens_to_call_so(cell, tmp_path):
    write(tmp_path, "arm.urdf", three_joints().replace('"base"', '"world"'))
    mounted = cell("mount: {xyz: [0, 0, 500]}\nframes: {a: {xyz: [1, 2, 3]}}", "arm: arm.urdf\n")
    assert_allclose(mounted.frames["a"][:3, 3], (0.001, 0.002, 0.003))


def test_a_file_as_windows_saves_it_and_its_json_give_the_same_cell(cell):
    def content(each):
        return {k: v for k, v in json.loads(cell_to_json(each)).items() if k != "text"}

    whole = cell(WHOLE)
    typed = (HEAD + WHOLE).replace("xyz", "XYZ").replace("frames", "\nFrames").replace("\n", "\r\n")
    assert content(cell(typed, head="\ufeff")) == content(whole)
    assert all(part.core for part in whole.parts.values())  # which each then keeps
    copy = cell_from_json(cell_to_json(whole), whole.arm)
    assert content(copy) == content(whole)
    assert copy.parts["ball_1"].shape == whole.parts["ball_1"].shape


BOX = "box: [50, 50, 50]"
BELT = "from: [400, 700, 100], to: [400, 300, 100], speed: 100"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (f"frames:\n  pallet: {{}}\nobstacles:\n  a:\n    {BOX}\n    frame: palet", 8, "'pallet'?"),
        ("frames:\n  a: {}\n  b: {frame: c}", 5, "there is no frame 'c'"),
        ("frames:\n  a: {frame: b}\n  b: {frame: a}", 5, "circle: a is in b is in a"),
        ("frames:\n  a: {frame: a}", 4, "circle"),
        ("frames:\n  a: {frame: link_3}", 4, "no frame 'link_3'"),
        ("frames:\n  a: {origin: [0, 0, 0], x: [1, 0, 0], y: [2, 0, 0]}", 4, "line"),
        ("frames:\n  link_1: {}", 4, "is taken"),
        ("obstacles:\n  a:\n    mesh: lost.stl", 5, "there is no file 'lost.stl'"),
        ("obstacles:\n  a:\n    mesh: junk.stl", 5, "no triangles"),
        ("obstacles:\n  a:\n    mesh: junk.step", 5, "no triangles"),
        ("obstacles:\n  a:\n    mesh: junk.glb", 5, "no triangles"),
        ("obstacles:\n  a:\n    mesh: empty.obj", 5, "no triangles"),
        ("obstacles:\n  a:\n    mesh: metres.stl", 5, "state the unit"),
        ("obstacles:\n  a:\n    mesh: solid.stl\n    unit: m", 5, "300 m"),
        ("tools:\n  a:\n    shapes:\n      - {mesh: lost.stl}", 6, "there is no file"),
        (f"obstacles:\n  a: {{{BOX}, sphere: 3}}", 4, "exactly one of"),
        (
            f"obstacles:\n  a: {{{BOX}, xyz: [500, 0, 50]}}\n"
            f"parts:\n  b: {{{BOX}, xyz: [530, 0, 50]}}",
            6,
            "b would be inside a",
        ),
        (
            "obstacles:\n  a: {mesh: solid.stl}\nparts:\n  b: {sphere: 3, xyz: [30, 50, 80]}",
            6,
            "b would be inside a",
        ),
        (f"parts:\n  b: {{{BOX}, xyz: [500, 0, 0]}}", 4, "inside the floor"),
        (
            f"parts:\n  b: {{{BOX}, xyz: [500, 0, 25], grid: [2, 1, 1], pitch: [40, 0, 0]}}",
            4,
            "b_2 would be inside b_1",
        ),
        (
            f"obstacles:\n  a: {{{BOX}, xyz: [400, 700, 130]}}\nparts:\n  b: {{{BOX}}}\n"
            f"conveyors:\n  belt: {{{BELT}, feeds: b}}",
            8,
            "b would be inside a",
        ),
        (f"conveyors:\n  belt: {{{BELT}, feeds: b}}", 4, "there is no part 'b'"),
        ("signals:\n  a: {output: 3}\n  b: {input: 3}\n  c: {output: 3}", 6, "a and c are both on"),
        ("signals:\n  a: {input: 32}", 4, "less than 32"),
        ("signals:\n  a: {input: 1}\n  b: {input: 2, follows: a}", 5, "no output 'a'"),
        ("obstacles:\n  a:\n    box: [200000, 1, 1]", 4, "limit of 100 m"),
        (f"obstacles:\n  a:\n    {BOX}\n    xyz: [200000, 1, 1]", 6, "limit of 100 m"),
        ("obstacles:\n  a: {box: [1, 1, 0.001]}", 4, "limit of 0.01 mm"),
        ("obstacles:\n  a: {box: [1, 1, .nan]}", 4, "number"),
        (
            f"parts:\n  b: {{{BOX}, xyz: [500, 0, 25], grid: [99, 99, 99], pitch: [60, 60, 60]}}",
            4,
            "limit of 5,000 parts",
        ),
        (
            f"parts:\n  b: {{{BOX}, xyz: [500, 0, 25], grid: [9, 1, 1], pitch: [90000, 0, 0]}}",
            4,
            "limit of 100 m",
        ),
        ("frames:\n" + "".join(f"  f{i}: {{}}\n" for i in range(501)), 3, "at most 500"),
        ("tools:\n  a:\n    mass: 30", 5, "can carry 3"),
        ("tools:\n  link_2: {}", 4, "choose another name"),
        ("format: 2", 3, "newer than this release"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_refused_with_its_file_and_line(cell, tmp_path, capfd, text, line, words):
    for name in "junk.stl", "junk.step", "junk.glb":
        write(tmp_path, name, "This is no mesh.\n" * 9)
    write(tmp_path, "empty.obj", "")
    write(tmp_path, "solid.stl", mesh_files.ascii_stl())
    write(tmp_path, "metres.stl", mesh_files.ascii_stl(CORNERS / 1000))
    with pytest.raises(ArmError) as refusal:
        cell(text)
    assert str(refusal.value).startswith(f"{tmp_path / 'cell.yaml'}:{line}: ")
    assert words in str(refusal.value) and "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize(("name", "words"), [("lost.urdf", "no file"), ("cell.yaml", "is a cell")])
def test_a_bad_arm_is_refused_at_its_line(cell, name, words):
    with pytest.raises(ArmError, match=f"cell.yaml:2: .*{words}"):
        cell("frames: {}", head=f"format: 1\narm: {name}\n")


@pytest.mark.parametrize(("limit", "words"), [("MAX_BYTES", "larger"), ("MAX_TRIANGLES", "1 to 3")])
def test_a_mesh_past_a_limit_is_refused(cell, tmp_path, monkeypatch, limit, words):
    monkeypatch.setattr(meshes, limit, 3)
    write(tmp_path, "big.stl", mesh_files.binary_stl())
    with pytest.raises(ArmError, match=f"cell.yaml:4: .*{words}"):
        cell("obstacles:\n  a: {mesh: big.stl}")


@pytest.mark.parametrize(
    ("name", "content", "keys"),
    [
        ("a.stl", mesh_files.ascii_stl(), ""),
        ("a.stl", mesh_files.ascii_stl().replace("\n", "\r\n"), ""),
        ("a.STL", mesh_files.binary_stl(), ""),
        ("a.stl", mesh_files.ascii_stl(CORNERS / 1000), "unit: m"),
        ("a.stl", mesh_files.ascii_stl(CORNERS / 50.8), "unit: in, scale: 2"),
        ("my parts/ä.obj", mesh_files.obj(), ""),
        ("a.dae", mesh_files.dae(1.0), ""),
        ("a.dae", mesh_files.dae(0.0254), ""),
        ("a.glb", mesh_files.glb(), ""),
        ("a.step", mesh_files.step(), ""),
        ("a.STP", mesh_files.step("CENTI"), ""),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_mesh_comes_at_its_size_and_place(cell, tmp_path, name, content, keys):
    write(tmp_path, name, content)
    text = "frames:\n  jig: {xyz: [500, 0, 100], rpy: [0, 0, 90]}\nobstacles:\n"
    text += f"  a: {{mesh: {name}, frame: jig, xyz: [0, 5, 0], rpy: [90, 0, 0], {keys}}}"
    x, y, z = CORNERS.T
    wanted = np.unique(np.c_[495 + z, x, 100 + y] / 1000, axis=0)
    for _ in "read", "from the cache":
        body = cell(text).obstacles["a"]
        assert_allclose(body.shape.size, (0.1, 0.2, 0.3), atol=1e-6)
        assert_allclose(placed_corners(body), wanted, atol=2e-6)


def test_a_part_may_lie_in_a_hollow_mesh_and_on_what_is_below(cell, tmp_path):
    write(tmp_path, "open.stl", mesh_files.ascii_stl(faces=mesh_files.FACES[:3]))
    text = "obstacles:\n  a: {mesh: open.stl}\nparts:\n  b: {sphere: 3, xyz: [30, 50, 33]}\n"
    assert list(cell(text + f"  c: {{{BOX}, xyz: [500, 0, 25]}}").parts) == ["b", "c"]


def lever_torques(model, q, masses, down):
    """Each joint's share of holding up point masses, given as (kg, link, xyz in that)."""
    oracle, torques = Oracle(model), np.zeros(len(q))
    for j, name in enumerate(model.joint_names):
        joint = model.joint(name)
        pivot = oracle.pose(q, joint.child)
        for mass, link, xyz in masses:
            if joint in model.chain(link):
                lever = oracle.pose(q, link)[:3] @ (*xyz, 1) - pivot[:3, 3]
                torques[j] -= pivot[:3, :3] @ joint.axis @ np.cross(lever, 9.81 * mass * down)
    return torques


@pytest.mark.parametrize("rpy", [(0, 0, 40), (0, 90, 0), (-90, 0, 30), (180, 0, 0)])
def test_gravity_is_the_worlds_on_a_table_a_wall_and_the_ceiling(cell, rpy):
    bare, mounted = (
        arm("industrial6"),
        cell(f"mount: {{xyz: [0, 100, 1500], rpy: {list(rpy)}}}").arm,
    )
    masses = [
        (float(each.find("mass").get("value")), each.getparent().get("name"), centre)
        for each in etree.fromstring(bare.urdf).iterfind("link/inertial")
        for centre in [np.array(each.find("origin").get("xyz").split(), float)]
    ]
    turn = Rotation.from_euler("xyz", rpy, degrees=True)
    for q in configurations(bare, 3):
        wanted = lever_torques(bare, q, masses, turn.inv().apply((0, 0, -1)))
        assert_allclose(Dynamics(mounted).gravity(q), wanted, atol=1e-6)
        tip = turn.apply(Oracle(bare).pose(q)[:3, 3]) + np.array((0, 0.1, 1.5))
        assert_allclose(Oracle(mounted).pose(q)[:3, 3], tip, atol=1e-6)


def test_a_mount_leaves_the_arms_own_shapes_as_they_were(cell):
    def links(model):
        found = etree.fromstring(model.urdf).xpath("link[@name != 'world']")
        return [etree.tostring(link, with_tail=False) for link in found]

    assert links(cell("mount: {xyz: [0, 0, 900], rpy: [0, 90, 0]}").arm) == links(
        arm("industrial6")
    )


@pytest.mark.parametrize(
    ("shapes", "centre"),
    [
        ("[{box: [20, 20, 40], xyz: [30, 0, 50]}]", (0.03, 0, 0.05)),
        ("[{sphere: 10, xyz: [0, 90, 0]}, {sphere: 20}]", (0, 0.01, 0)),
        ("[]", (0, 0.02, 0.05)),
    ],
)
def test_a_tools_mass_weighs_on_the_joints_and_comes_off_the_payload(cell, shapes, centre):
    bare = arm("industrial6")
    tool = f"{{xyz: [0, 40, 100], rpy: [0, 30, 0], mass: 1.2, shapes: {shapes}}}"
    tooled = cell(f"tools:\n  torch: {tool}").arm
    assert tooled.max_payload == pytest.approx(bare.max_payload - 1.2)
    for q in configurations(bare, 3):
        wanted = lever_torques(bare, q, [(1.2, bare.tip, centre)], np.array((0, 0, -1)))
        assert_allclose(Dynamics(tooled).gravity(q) - Dynamics(bare).gravity(q), wanted, atol=1e-4)


def test_a_file_in_utf_16_can_be_edited_as_well_as_read(tmp_path):
    old = load_cell(write(tmp_path, "cell.yaml", (HEAD + WHOLE).encode("utf-16")))
    assert old.text == HEAD + WHOLE


def test_a_running_arm_takes_a_new_layout_but_no_new_mount_tool_or_arm(cell):
    old = cell(WHOLE)
    moved = revise_cell(old, old.text.replace("[300, 0, 100]", "[350, 0, 100]"), old.file)
    assert moved.arm is old.arm and moved.frames["jig"][0, 3] == pytest.approx(0.35)
    for text, line in [
        (old.text.replace("industrial6", "desktop6"), 2),
        (old.text.replace("mass: 0.3", "mass: 0.4"), 4),
        (old.text + "mount: {xyz: [0, 0, 50]}", 21),
    ]:
        with pytest.raises(ArmError, match=f"cell.yaml:{line}: .*running"):
            revise_cell(old, text, old.file)


def test_the_bundled_json_schema_is_current():
    """`python -m arm_description.cell.schema` writes it anew."""
    bundled = files("arm_description.cell") / "cell.schema.json"
    assert json.loads(bundled.read_text()) == schema.json_schema()


def test_the_json_schema_accepts_the_bundled_cells_and_refuses_mistakes():
    import jsonschema
    import yaml

    validator = jsonschema.Draft202012Validator(schema.json_schema())
    validator.check_schema(schema.json_schema())
    for text in [HEAD + WHOLE, *(path.read_text() for path in BUNDLED)]:
        validator.validate(yaml.safe_load(text))
    for old, new in [("speed", "sped"), ("[40, 600]", "[40]"), ("output: 1", "output: 32")]:
        assert not validator.is_valid(yaml.safe_load(HEAD + WHOLE.replace(old, new)))
