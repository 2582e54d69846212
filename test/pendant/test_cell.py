"""The Cell tab, teaching by touches and the demo, in Chromium, on the live controller."""

import hashlib
import re

import numpy as np
import pytest
import trimesh
from playwright.sync_api import expect

from arm_controller import Arm
from arm_description import load_cell
from arm_description.poses import pose_from_rpy
from support.pendant import (
    VIEW,
    ask,
    at_rest,
    button,
    drag_up,
    enter,
    field,
    load,
    pendant_page,
    tab,
    until,
)

BENCH = """# The bench by the window.
units: {length: mm, angle: deg}
arm: industrial6
frames:
  jig: {xyz: [300, -300, 100], rpy: [0, 0, 90]}   # measured twice
obstacles:
  # It is bolted down.
  crate: {box: [160, 160, 100], frame: jig, xyz: [0, 0, -50]}
  gate: {box: [20, 200, 100], xyz: [410, 0, 200], opens: {when: is_open, by: [0, 500, 0]}}
signals:
  open_gate: {output: 3}
  is_open: {input: 5, follows: open_gate}
"""


@pytest.fixture
def bench(arm, tmp_path):
    path = tmp_path / "bench.yaml"
    path.write_bytes(BENCH.replace("\n", "\r\n").encode())
    arm.cell.load(path)
    return path


@pytest.fixture
def form(browser, bench, url):
    """A page with no 3D view."""
    with pendant_page(browser, url, without=VIEW) as page:
        tab(page, "Cell")
        yield page


def thing(page, name):
    return page.locator("#things .item").filter(has=page.get_by_text(name, exact=True))


def add(page, kind, name, action="Add"):
    page.select_option("#add-thing", kind)
    field(page, "Name").fill(name)
    button(page, action).click()


def test_a_thing_is_picked_dragged_and_saved_with_the_comments(bench, page, arm):
    tab(page, "Cell")
    box = page.locator(".label", has_text="jig").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(x, y + 22)
    expect(thing(page, "crate")).to_have_attribute("aria-expanded", "true")
    thing(page, "jig").click()
    drag_up(page, x, y)
    expect(page.locator("#condition")).to_have_text("unsaved")
    *across, height = arm.cell.frames["jig"][:3, 3]
    assert across == pytest.approx([0.3, -0.3]) and 0.11 < height < 0.3
    assert arm.cell.obstacles["crate"].pose[2, 3] == pytest.approx(height - 0.05)
    assert arm.cell.obstacles["gate"].pose[2, 3] == pytest.approx(0.2)
    page.select_option("#file", "save")
    expect(page.locator("#condition")).to_have_text("saved")
    wanted = BENCH.replace("-300, 100]", f"-300, {1000 * height:.0f}]").replace("\n", "\r\n")
    assert bench.read_bytes() == wanted.encode()


def test_things_are_added_changed_refused_and_undone(form, bench, arm):
    page = form
    trimesh.creation.box((100, 50, 20)).export(bench.with_name("plate.stl"))
    page.select_option("#add-thing", "mesh")
    button(page, "Open plate.stl").click()
    button(page, "Add").click()
    expect(thing(page, "mesh1")).to_contain_text("plate.stl")
    kinds = ["cylinder", "sphere", "part", "conveyor", "frame", "tool", "sensor", "output", "input"]
    for kind in kinds:
        add(page, kind, f"my_{kind}")
        expect(thing(page, f"my_{kind}")).to_have_attribute("aria-expanded", "true")
    page.get_by_label("Follows").select_option("my_output")
    enter(page, "After, s", "0,5")
    until(page, lambda: arm.cell.state.cell.signals["my_input"].after == 0.5)

    thing(page, "my_sphere").click()
    before = arm.cell.obstacles["my_sphere"].pose
    page.get_by_label("In the frame").select_option("jig")
    expect(thing(page, "my_sphere")).to_contain_text("sphere in jig")
    assert arm.cell.obstacles["my_sphere"].pose == pytest.approx(before, abs=1e-6)

    thing(page, "my_part").click()
    for label, text in (("Z, mm", "200"), ("Y, mm", "0"), ("X, mm", "410")):
        enter(page, label, text)
    expect(page.locator(".form .warning", has_text="gate")).to_be_visible()
    assert arm.cell.parts["my_part"].pose[0, 3] != pytest.approx(0.41)
    thing(page, "jig").click()
    button(page, "Delete").click()
    expect(page.locator("#notice")).to_contain_text(re.compile(r"bench.yaml:\d+: .*no frame 'jig'"))
    add(page, "tool", "tcp")
    expect(page.locator("#question")).to_contain_text("arm has a 'tcp' already")
    button(page, "Cancel").click()

    page.select_option("#file", "save-as")
    enter(page, "File name", "copy")
    expect(page.locator("#cell-name")).to_have_text("copy.yaml")
    assert load_cell(bench.with_name("copy.yaml")).obstacles.keys() == {
        *("crate", "gate", "mesh1", "my_cylinder", "my_sphere")
    }
    page.click("#undo")
    expect(page.locator("#condition")).to_have_text("unsaved")
    assert arm.cell.parts["my_part"].pose[1, 3] != 0
    page.select_option("#file", "open")
    button(page, "Open bench.yaml").click()
    button(page, "Discard").click()
    expect(page.locator("#things .item")).to_have_count(5)


def test_a_page_names_no_file_outside_the_cells_folder(bench, url):
    seen = {"revision": hashlib.sha256(bench.read_bytes()).hexdigest()[:16]}
    crate = seen | {"group": "obstacles", "name": "crate"}
    answers = ask(
        url,
        ("add_thing", seen | {"kind": "mesh", "name": "m", "mesh": "../plate.stl"}),
        ("set_thing", crate | {"values": {"box": None, "Mesh": "../plate.stl"}}),
        ("save_cell", seen | {"name": "../out"}),
        ("open_cell", seen | {"name": "../out"}),
        ("delete_thing", crate | {"revision": "older"}),
    )
    words = ["no mesh", "in the cell's file", "no slash", "no slash", "changed meanwhile"]
    assert all(word in answer["error"] for word, answer in zip(words, answers, strict=True))


def test_signals_are_watched_and_forced_and_moves_see_the_door(form, arm):
    def gate_is_in_the_way(so):
        tab(page, "Kinematics")
        field(page, "Z").fill("300")
        expect(page.locator("#branches .item").first).to_contain_text("gate" if so else "cost")
        tab(page, "Cell")

    page, lamp = form, form.locator("output[aria-label=is_open]")
    gate_is_in_the_way(True)
    button(page, "Signals").click()
    button(page, "Switch open_gate on").click()
    expect(lamp).to_have_text("on")
    gate_is_in_the_way(False)
    page.get_by_label("Force is_open").select_option("false")
    expect(page.locator("#forced")).to_have_text("Forced: is_open off.")
    gate_is_in_the_way(True)
    page.click("#reset-cell")
    expect(page.locator("#forced")).to_be_hidden()
    button(page, "Switch open_gate off").click()
    expect(lamp).to_have_text("off")


def test_a_free_move_goes_round_what_a_joint_move_would_hit(form, arm):
    page, goal = form, pose_from_rpy((0.41, 0.22, 0.3), (np.pi, 0, 0))
    arm.move_free(goal)
    load(page, "points: {across: {xyz: [410, -160, 300], rpy: [180, 0, 0]}}")
    button(page, "Points").click()
    button(page, "Go to across").click()
    expect(page.locator("#notice")).to_contain_text("gate")
    button(page, "Go to across by a free path").click()
    at_rest(page, arm, lambda: arm.pose[1, 3] == pytest.approx(-0.16, abs=1e-3))
    tab(page, "Kinematics")
    field(page, "Y").fill("220")
    button(page, "Move there by a free path").click()
    at_rest(page, arm, lambda: arm.pose == pytest.approx(goal, abs=1e-3))


def test_a_tool_and_a_frame_are_taught_by_touches_and_jogged_in(form, arm):
    def touch(number, xyz, degrees):
        expect(page.locator("#touches")).to_contain_text(f"{number} of")
        arm.move_joint(pose_from_rpy(xyz, np.radians(degrees)) @ np.linalg.inv(pen))
        page.click("#touch")
        expect(page.locator("#touches", has_text=f"{number} of")).to_have_count(0)

    page, pen, spot = form, pose_from_rpy((0.01, -0.02, 0.13)), np.array([0.45, 0.05, 0.32])
    add(page, "tool taught", "pen", "Teach")
    for number, turn in enumerate([(180, 0, 0), (160, 0, 0), (180, -20, 0), (200, 0, 30)], 1):
        touch(number, spot, turn)
    expect(page.locator("#notice")).to_contain_text("agree to 0.00 mm")
    assert arm.cell.tools["pen"].point == pytest.approx(pen, abs=2e-6)

    page.get_by_label("Tool to jog").select_option("pen")
    tab(page, "Cell")
    thing(page, "jig").click()
    button(page, "Teach by touches").click()
    for number, shift in enumerate([(0, 0, 0), (0, -0.05, 0), (0.03, -0.01, 0)], 1):
        touch(number, spot + shift, (180, 0, 0))
    assert arm.cell.frames["jig"] == pytest.approx(
        pose_from_rpy(spot, (0, 0, -np.pi / 2)), abs=1e-4
    )

    page.get_by_label("Frame to jog in").select_option("jig")
    expect(page.locator("#pose-of")).to_contain_text("pen in jig")
    expect(page.locator("#pose-readings output")).to_contain_text(["10.0", "30.0", "0.0"])
    page.select_option("#jog-step", "10")
    button(page, "Z +").click()
    button(page, "X +").click()
    there = pytest.approx(np.add(spot, (0.03, -0.02, 0.01)), abs=1e-4)
    at_rest(page, arm, lambda: (arm.pose @ pen)[:3, 3] == there)


def test_the_demos_job_leaves_three_blocks_in_a_row():
    with Arm.simulated("demo") as arm:
        arm.run("demo")
        places = [part.pose[:3, 3] for part in arm.cell.parts.values()]
    assert np.array(places) == pytest.approx(
        np.array([(x, -0.26, 0.12) for x in (0.34, 0.4, 0.46)]), abs=5e-4
    )


def test_the_demo_spares_a_users_cell(form, bench, arm):
    tab(form, "Jog")
    form.click("#demo")
    expect(form.locator("#program-name")).to_have_text("sweep")
    expect(form.locator("#steps .current")).to_have_count(1)
    assert arm.cell.state.cell.file == str(bench)
