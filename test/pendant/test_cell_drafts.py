"""Editing a cell's text, and the fit of a tool's point."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from arm_description import ArmError, load_cell
from arm_description.cell.draft import GROUPS, CellDraft
from arm_description.cell.reading import revise_cell
from arm_description.poses import point_from_touches, pose_from_rpy

TEXT = """# A bench.
Units: {length: cm, angle: deg}
arm: industrial6   # the big one
frames:
  bench: {xyz: [100, 0, 0], rpy: [0, 0, 30]}  # measured
  # By three points.
  jig: {frame: bench, origin: [1, 2, 3], x: [11, 2, 3], y: [1, 9, 3]}
obstacles:
  Post:
    cylinder: [4, 60]   # steel
    frame: jig
    xyz: [0, 50, 30]
parts:
  cube: {box: [4, 4, 4]}
conveyors:
  belt: {from: [0, 170, 10], to: [0, 130, 10], speed: 10, feeds: cube}  # slow
signals:
  seen: {input: 0, sensor: {xyz: [0, 130, 12], radius: 1}}
  lamp: {output: 0}
"""


@pytest.fixture(scope="module")
def read():
    bare = load_cell("industrial6")
    return lambda draft: revise_cell(bare, draft.text, "bench.yaml")


def comments(text):
    return [line.partition("#")[2].strip() for line in text.splitlines() if "#" in line]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_thing_goes_where_it_is_placed_and_every_comment_stays(read, ending):
    draft, random = CellDraft(TEXT.replace("\n", ending)), np.random.default_rng(1)
    placed = [(g, n) for g in GROUPS for n in draft.names(g) if draft.pose(g, n) is not None]
    assert [name for _, name in placed] == ["bench", "jig", "Post", "belt", "seen"]
    poses = {}
    for group, name in placed:
        tilt = random.uniform(-1, 1, 3) * (name not in ("belt", "seen"))
        poses[name] = pose_from_rpy(random.uniform(2, 9, 3), tilt)
        draft = draft.place(group, name, poses[name])
    cell = read(draft)
    post = poses["bench"] @ poses["jig"] @ poses["Post"]
    assert cell.obstacles["Post"].pose == pytest.approx(post, abs=3e-4)
    belt = cell.conveyors["belt"]
    assert belt.start == pytest.approx(poses["belt"][:3, 3], abs=1e-6)
    assert belt.end - belt.start == pytest.approx((0.4, 0, 0), abs=2e-6)
    assert cell.signals["seen"].sensor.centre == pytest.approx(poses["seen"][:3, 3], abs=1e-6)
    assert comments(draft.text) == comments(TEXT) and "origin" in draft.data("frames", "jig")
    assert draft.text.count(ending) == draft.text.count("\n") == TEXT.count("\n") + 1  # an rpy


def test_adding_and_deleting_leaves_the_text_as_it_was(read):
    added = CellDraft(TEXT).put("obstacles", "post", {"sphere": 2.0, "xyz": (0, -90, 5)})
    assert list(read(added).obstacles) == ["Post", "post"]
    assert added.delete("obstacles", "post").text == TEXT
    first = CellDraft.new(read(added)).put("obstacles", "no: 1", {"box": [1, 2, 3]})
    assert read(first).obstacles["no: 1"].shape.size == (0.001, 0.002, 0.003)
    assert not read(first.delete("obstacles", "no: 1")).obstacles


def test_a_taught_frame_is_at_its_points_and_stays_in_its_parent(read):
    draft, points = CellDraft(TEXT), [(0.3, 0.1, 0.2), (0.3, 0.4, 0.2), (0.1, 0.3, 0.2)]
    for name in ("jig", "fresh"):
        taught = draft.teach_frame(name, points, read(draft))
        wanted = pose_from_rpy(points[0], (0, 0, np.pi / 2))
        assert read(taught).frames[name] == pytest.approx(wanted, abs=1e-5)
        assert taught.data("frames", name).get("frame") == ("bench" if name == "jig" else None)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda draft: draft.delete("frames", "jog"), "did you mean 'jig'"),
        (lambda draft: draft.put("obstacles", "Post", {"box": [1, -1, 1]}), "cell:10: .*greater"),
        (lambda draft: draft.put("frames", "a b", {}), "letters, digits"),
        (lambda draft: draft.place("signals", "lamp", np.eye(4)), "cell:19: lamp has no place"),
        (lambda draft: draft.teach_frame("f", np.ones((3, 3)), None), "in one line"),
    ],
)
def test_a_bad_edit_is_refused(edit, words):
    with pytest.raises(ArmError, match=words):
        edit(CellDraft(TEXT))


def touches(point, turns):
    tips = np.tile(np.eye(4), (len(turns), 1, 1))
    tips[:, :3, :3] = turns.as_matrix()
    tips[:, :3, 3] = (0.4, 0.1, 0.2) - turns.apply(point)
    return tips


@pytest.mark.parametrize("seed", range(5))
def test_touches_give_the_point_and_tell_of_one_that_missed(seed):
    point = np.random.default_rng(seed).uniform(-0.2, 0.2, 3)
    tips = touches(point, Rotation.random(4 + seed, random_state=seed))
    found, miss = point_from_touches(tips)
    assert found == pytest.approx(point, abs=1e-12) and miss < 1e-12
    tips[0, 0, 3] += 0.002
    assert 0.0003 < point_from_touches(tips)[1] < 0.002


def test_touches_that_turn_about_one_axis_or_are_too_few_are_refused():
    tips = touches((0, 0, 0.1), Rotation.from_rotvec(np.outer(range(4), (0, 0, 1))))
    with pytest.raises(ArmError, match="too alike"):
        point_from_touches(tips)
    with pytest.raises(ArmError, match="four or more"):
        point_from_touches(tips[:3])
