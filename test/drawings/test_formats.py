"""Each format is read as its standard says, and a bad file is refused with its line."""

import math
import subprocess
import sys

import ezdxf
import numpy as np
import pytest
from ezdxf import path as outlines

from arm_description.errors import DescriptionError
from arm_motion.drawings import read_drawing
from support.drawings import apart, circle, strokes_of, write

CLOSE = 0.004  # mm, which is what `apart` can tell
PAGE = 'width="100mm" height="80mm" viewBox="0 0 100 80"'


def svg(body, page=PAGE):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    inkscape = 'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
    return f"<svg {spaces} {inkscape} {page}>\n{body}\n</svg>\n"


def dxf(*entities, blocks=""):
    """The shortest DXF that CAD programs open: a tag is two words here, and two lines there."""
    blocks = f"0 SECTION 2 BLOCKS {blocks} 0 ENDSEC" if blocks else ""
    text = f"{blocks} 0 SECTION 2 ENTITIES {' '.join(entities)} 0 ENDSEC 0 EOF"
    return "\n".join(text.split()) + "\n"


def line(x0, y0, x1, y1):
    return f"0 LINE 8 0 10 {x0} 20 {y0} 11 {x1} 21 {y1}"


def saved(folder, document, **options):
    document.saveas(folder / "part.dxf", **options)
    return folder / "part.dxf"


def test_loose_lines_and_arcs_are_joined_whatever_their_order(tmp_path):
    end = "0 ARC 8 0 10 20 20 5 40 5 50 270 51 90"
    text = dxf(
        line(0, 0, 20, 0), line(0, 10, 19.99, 10), line(50, 0, 60, 0), line(0, 0, -5, 0), end
    )
    hook, other = strokes_of(write(tmp_path, "a.dxf", text))
    assert apart([hook], [np.vstack([(-5, 0), circle((20, 5), 5, -90, 90), (0, 10)])]) < CLOSE
    assert hook[[0, -1], :2] == pytest.approx(np.array([(-5, 0), (0, 10)]))
    assert other[:, 0] == pytest.approx([50, 60])


def test_bulges_mirrored_arcs_and_rational_splines_are_true_circles(tmp_path):
    document = ezdxf.new(units=4)
    space = document.modelspace()
    space.add_lwpolyline([(0, 0, -1), (10, 0, 0)], "xyb", close=True)
    space.add_arc((30, 0), 4, 0, 90, dxfattribs={"extrusion": (0, 0, -1)})
    space.add_rational_spline([(60, 0), (60, 10), (50, 10)], [1, math.sqrt(0.5), 1], degree=2)
    space.add_polyline2d([(0, 30, 1), (10, 30, 1)], "xyb", close=True)
    expected = [
        np.vstack([circle((5, 0), 5, 180, 0), (0, 0)]),
        circle((-30, 0), 4, 180, 90),
        circle((50, 0), 10, 0, 90),
        circle((5, 30), 5),
    ]
    for form in ("asc", "bin"):
        assert apart(strokes_of(saved(tmp_path, document, fmt=form)), expected) < CLOSE


def test_blocks_ellipses_and_splines_are_where_ezdxf_flattens_them(tmp_path):
    document = ezdxf.new(units=4)
    block = document.blocks.new("mark", base_point=(1, 2))
    block.add_ellipse((0, 0), (3, 1), 0.5, 1, 5)
    block.add_open_spline([(0, 5), (2, 9), (4, 4), (6, 8), (9, 5), (9, 9)])
    block.add_polyline3d([(0, -3, 0), (2, -3, 1), (2, -5, 0)], close=True)
    placing = {"xscale": -2, "yscale": 1.5, "rotation": 30}
    insert = document.modelspace().add_blockref("mark", (10, 5), placing).grid((2, 2), (30, 40))
    fine = {"ELLIPSE": {"segments": 16}}
    expected = [
        np.array(
            [
                tuple(p)
                for p in outlines.make_path(each, **fine.get(each.dxftype(), {})).flattening(1e-4)
            ]
        )
        for one in insert.multi_insert()
        for each in one.virtual_entities()
    ]
    assert apart(strokes_of(saved(tmp_path, document)), expected) < CLOSE


def test_layers_are_chosen_and_hidden_ones_and_text_are_left_out(tmp_path):
    document = ezdxf.new(units=1)
    document.layers.add("Guides").off()
    document.modelspace().add_line((0, 0), (1, 0), {"layer": "Glue"})
    document.modelspace().add_line((0, 2), (0, 3), {"layer": "Guides"})
    document.modelspace().add_text("part 7")
    document.layout().add_line((5, 5), (6, 6))
    path = saved(tmp_path, document)
    assert np.array(strokes_of(path)) == pytest.approx(np.array([[(0, 0, 0), (25.4, 0, 0)]]))
    assert strokes_of(path, layers=["guides"])[0][:, 1] == pytest.approx([50.8, 76.2])
    at = path.read_text().splitlines().index("TEXT") + 1
    assert read_drawing(path).notes == (f"{path}:{at}: TEXT is left out",)
    with pytest.raises(DescriptionError, match="did you mean 'GLUE'"):
        read_drawing(path, layers=["glew"])


def test_an_svg_stands_upright_with_its_origin_at_the_lower_left(tmp_path):
    body = """<g transform="translate(10 20)"><path d="m0 0 h10 a5 5 0 0 1 0 10 Q5 20 0 10"/></g>
      <circle r="5" transform="translate(60 40) skewX(45) scale(1 2)"/>"""
    t = np.linspace(0, 1, 500)
    hook = [(10, 60), *circle((20, 55), 5, 90, -90), *np.c_[20 - 10 * t, 50 - 20 * t * (1 - t)]]
    x, y = circle((0, 0), 5).T
    expected = [np.array(hook), np.c_[60 + x + 2 * y, 40 - 2 * y]]
    assert apart(strokes_of(write(tmp_path, "a.svg", svg(body))), expected) < CLOSE


def test_only_what_an_svg_shows_is_drawn(tmp_path):
    body = """<defs><path id="p" d="M0 0h5"/></defs><symbol id="s"><path d="M0 0v5"/></symbol>
      <marker><path d="M0 0h99"/></marker><path d="M0 0h98" style="display:none"/>
      <path d="M0 0h97" visibility="hidden"/><text>note</text>
      <g inkscape:groupmode="layer" inkscape:label="Bead">
        <use xlink:href="#p" x="10" y="70"/><use xlink:href="#s" x="30" y="70"/></g>
      <g inkscape:groupmode="layer" inkscape:label="Old" style="display:none">
        <line x2="7" y1="80" y2="80"/></g>"""
    path = write(tmp_path, "a.svg", svg(body))
    assert apart(strokes_of(path), [[(10, 10), (15, 10)], [(30, 10), (30, 5)]]) < CLOSE
    assert apart(strokes_of(path, layers=["old"]), [[(0, 0), (7, 0)]]) < CLOSE
    assert read_drawing(path).notes == (f"{path}:4: text that is not a path is left out",)


RING = circle((10, 0), 10, 180, -180)
GCODE = {
    "modal": (
        "G0 X0 Y0\nG1 X10\nY10\nG91\nX-5\nG90 G0 X20\nG1 Y0",
        [[(0, 0), (10, 0), (10, 10), (5, 10)], [(20, 10), (20, 0)]],
    ),
    "whole turn": ("G0 X0 Y0\nG2 I10", [RING]),
    "long way": ("G0 X0 Y0\nG3 X10 Y10 R-10", [circle((10, 0), 10, -180, 90)]),
    "short way": ("G0 X0 Y0\nG2 X10 Y10 R10", [circle((10, 0), 10, 180, 90)]),
    "absolute centre": ("G90.1 G0 X20 Y0\nG2 X20 I10 J0", [RING]),
    "helix": ("G0 X0 Y0\nG2 Z-3 I10", [np.c_[RING, np.linspace(0, -3, len(RING))]]),
    "zx plane": ("G18 G0 X0 Y0\nG2 X20 I10", [np.insert(circle((10, 0), 10, 180, 360), 1, 0, 1)]),
    "laser": (
        "G0 X0 Y0\nM3 S9\nG1 X5\nM5\nX9\nM3\nX12\nX15 S0",
        [[(0, 0), (5, 0)], [(9, 0), (12, 0)]],
    ),
    "printer": ("M203 X500\nG28 W\nG1 X0 Y0\nG1 X5 E1\nG1 X9\nG92 E0", [[(0, 0), (5, 0)]]),
    "shifted": ("G0 X5 Y0\nG92 X0\nG1 X5\nG20 X1", [[(5, 0), (30.4, 0)]]),
    "as posted": (
        "%\nO12 (x9)\nN1 g28g91z0.\nG90G54\nT1M6\ng00x0.y0.;X7\nG01X.5F9.\nM30\nX9\n%",
        [[(0, 0), (0.5, 0)]],
    ),
}


@pytest.mark.parametrize("name", GCODE)
def test_gcode_draws_with_its_feed_moves(tmp_path, name):
    text, expected = GCODE[name]
    assert apart(strokes_of(write(tmp_path, "a.nc", f"G21\n{text}\n")), expected) < CLOSE


def test_a_note_tells_of_moves_after_the_end_of_the_program(tmp_path):
    path = write(tmp_path, "a.nc", "G21 G1 X0 Y0\nX5\nM30\nX9\n")
    assert read_drawing(path).notes == (f"{path}:3: what follows the program's end is left out",)


def test_a_height_tells_cutting_from_feed_moves_in_the_air(tmp_path):
    path = write(tmp_path, "a.nc", "G21 G1 X0 Y0 Z5\nZ-1\nX9\nZ5\nY4\nZ-1\nX0\n")
    expected = [[(0, 0), (9, 0)], [(9, 4), (0, 4)]]
    assert apart(strokes_of(path, below=0, flat=True), expected) < CLOSE


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n3,4\n",
        "x,y,z\ncm,cm,cm\n.15,.2,\n.3,.4,\n",
        "1.5 2 0\n\n  3   4 0",
        "Bead\n\nNo;Y (mm);X (mm)\n1;2;1,5\n2;4;3\n;;\n",
        '# made by hand\n"x [cm]"\t"y_mm"\n.15\t2\n.3\t4\n',
    ],
)
def test_points_are_read_as_people_and_spreadsheets_write_them(tmp_path, text):
    (stroke,) = strokes_of(write(tmp_path, "a.csv", text))
    assert stroke == pytest.approx(np.array([(1.5, 2, 0), (3, 4, 0)]))


NO_UNITS = {
    "a.dxf": dxf(line(0, 0, 3, 0)),
    "a.nc": "G0 X0 Y0\nG1 X3\n",
    "a.csv": "x,y\n0,0\n3,0\n",
    "a.svg": svg('<path d="M0 80h3"/>', 'viewBox="0 0 100 80"'),
}


@pytest.mark.parametrize("name", NO_UNITS)
def test_a_note_says_that_a_file_has_no_units(tmp_path, name):
    path = write(tmp_path, name, NO_UNITS[name])
    unit, words = (25.4 / 96, "pixels, 96 to the inch") if name == "a.svg" else (10, "cm")
    assert strokes_of(path, assume="cm")[0][-1] == pytest.approx([3 * unit, 0, 0])
    (note,) = read_drawing(path, assume="cm").notes
    assert f"{name} states no units, so it is read in {words}" in note
    assert strokes_of(path, unit="in")[0][-1] == pytest.approx([76.2, 0, 0])
    assert not read_drawing(path, unit="in").notes


@pytest.mark.parametrize("name", NO_UNITS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same(tmp_path, name, encoding):
    text = NO_UNITS[name]
    other = write(
        tmp_path, "B" + name.upper(), f"{text}\n\n".replace("\n", " \r\n").encode(encoding)
    )
    assert np.array_equal(strokes_of(other), strokes_of(write(tmp_path, name, text)))


def test_a_file_is_read_again_only_once_it_has_changed(tmp_path):
    path = write(tmp_path, "a.csv", "0,0\n3,0\n")
    assert read_drawing(path) is read_drawing(path)
    path.write_text("0,0\n40,0\n")
    assert strokes_of(path)[0][-1, 0] == pytest.approx(40)


def block(name, *entities):
    return f"0 BLOCK 8 0 2 {name} 70 0 10 0 20 0 {' '.join(entities)} 0 ENDBLK"


def insert(name):
    return f"0 INSERT 8 0 2 {name} 10 0 20 0"


NESTED_BLOCKS = " ".join(block(f"b{i + 1}", *[insert(f"b{i}")] * 10) for i in range(9))
NESTED_CLONES = "".join(
    f'<g id="g{i + 1}">' + f'<use xlink:href="#g{i}"/>' * 10 + "</g>" for i in range(9)
)
BAD = {
    "cut.dxf": (dxf(line(0, 0, 1, 1))[:-15], ":17: the DXF ends before"),
    "word.dxf": (dxf(line(0, 0, "one", 1)), ":18: the DXF is broken"),
    "other.dxf": ("<html>\n<body>\n", ":1: expected a DXF group code"),
    "far.dxf": (dxf(line(0, 0, 1, 1), line(0, 0, "1e300", 1)), ":18: a point is not within 100 m"),
    "lost.dxf": (dxf(insert("b")), ":6: the block 'b' is missing"),
    "loop.dxf": (dxf(insert("b"), blocks=block("b", insert("b"))), r":\d+: .* contains itself"),
    "huge.dxf": (dxf(insert("b9"), blocks=block("b0") + " " + NESTED_BLOCKS), r":\d+: .* 250,000"),
    "text.dxf": (dxf("0 TEXT 8 0 1 a"), ": there is nothing to draw; .*:6: TEXT is left out"),
    "cut.svg": (svg("<g>\n<path"), ":4: the SVG is broken"),
    "word.svg": (svg('\n<path d="M0 0 L5 5 L nan 3"/>'), ":3: 'n' has no place in a path"),
    "short.svg": (svg('<path d="M0 0h1"/>\n<path d="M0 0 C1 1 2"/>'), ":3: the SVG is broken"),
    "size.svg": (svg('<path d="M0 0h1"/>\n<circle r="1,5"/>'), ":3: r is '1,5'"),
    "turn.svg": (svg('<path d="M0 0h1"/>\n<g transform="rotat(3)"/>'), ":3: transform is"),
    "loop.svg": (svg('<g id="a"><use xlink:href="#a"/></g>'), ":2: the element contains itself"),
    "huge.svg": (svg('<path id="g0" d="M0 0h1"/>' + NESTED_CLONES), ":2: .* 250,000 segments"),
    "other.svg": ("<html/>", ":1: this is no SVG"),
    "word.nc": ("G0 X0 Y0\nG1 X1,5\n", ":2: 'G1X1,5' is not G-code"),
    "arc.nc": ("G0 X0 Y0\nG2 X10 I3\n", ":2: the arc starts 3 from its centre, and ends 7"),
    "radius.nc": ("G0 X0 Y0\nG2 X10 R3\n", ":2: the arc's radius is too small"),
    "drill.nc": ("G0 X0 Y0\n\nG81 Z-3 R1\n", ":3: G81 is not read"),
    "macro.nc": ("#1=5\n", ":1: parameters and expressions are not read"),
    "turns.nc": ("G0 X0 Y0\nG2 I1 P999999999\n", ":2: .* 250,000 segments"),
    "huge.nc": ("G1 X0 Y0\n" * 600_000, r":\d+: .* 500,000 lines"),
    "word.csv": ("x,y\n0,0\n1,one\n", ":3: expected a number, not 'one'"),
    "nan.csv": ("0,0\nnan,1\n", ":2: expected a number"),
    "comma.csv": ("x,y\n0,0\n1,5,2\n", ":3: expected 2 values, not 3"),
    "unit.csv": ("x (px),y (px)\n0,0\n", ":1: 'px' is no unit"),
    "long.csv": ("0,0\n90000,0\n" * 50, ":57: the drawing is more than 5000 m long"),
    "huge.csv": ("0,0\n" * 300_000, r":\d+: .* 250,000 segments"),
    "heavy.csv": (" " * 32_000_001, ": the file is larger than the limit of 32 MB"),
    "empty.csv": ("", ": there is nothing to draw"),
    "a.dwg": ("", ": a drawing's name ends in one of .dxf, .svg"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_drawing_is_refused_with_its_line(tmp_path, name):
    text, words = BAD[name]
    with pytest.raises(DescriptionError, match=name + words):
        read_drawing(write(tmp_path, name, text))


def test_a_missing_drawing_is_refused(tmp_path):
    with pytest.raises(DescriptionError, match=r"bead\.dxf: No such file"):
        read_drawing(tmp_path / "bead.dxf")


def test_the_steps_keys_load_no_reader():
    code = "import sys, arm_motion.drawings.schema; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "arm_motion.drawings.schema" in loaded
    assert not {"ezdxf", "svgelements", "numba"} & set(loaded)
