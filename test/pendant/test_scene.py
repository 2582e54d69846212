"""Meshes, as the page is given them."""

import numpy as np
import pytest
import trimesh

from arm_controller import Arm
from arm_description import load_arm
from arm_motion import Planner
from arm_pendant.cell.live import LiveCell
from arm_pendant.showing.display import Display
from arm_pendant.showing.scene import Scene, labels
from support.arms import arm

URDF = """<robot name="meshed">
  <link name="base"/>
  <link name="arm"><visual><origin xyz="0.1 0 0"/>
    <geometry><mesh filename="{name}" scale="{scale} {scale} {scale}"/></geometry>
  </visual></link>
  <link name="tool0"/>
  <joint name="turn" type="continuous"><parent link="base"/>
    <child link="arm"/><axis xyz="0 0 1"/></joint>
  <joint name="end" type="fixed"><parent link="arm"/>
    <child link="tool0"/><origin xyz="0.2 0 0"/></joint>
</robot>"""
IN_MILLIMETRES = b'<asset><unit name="millimeter" meter="0.001"/>'


@pytest.mark.parametrize(("name", "scale"), [("a.stl", 0.001), ("a.obj", 0.001), ("a.dae", 1)])
def test_a_mesh_in_millimetres_is_drawn_at_its_size_and_place(tmp_path, name, scale):
    path = tmp_path / name
    trimesh.creation.box((200, 40, 20)).export(path)
    path.write_bytes(path.read_bytes().replace(b"<asset>", IN_MILLIMETRES))
    (tmp_path / "arm.urdf").write_text(URDF.format(name=name, scale=scale))
    model = load_arm(tmp_path / "arm.urdf")
    scene = Scene(Display(Planner(model)))
    (shape,) = [each for each in scene.description["shapes"] if model.links[each["link"]] == "arm"]
    packed = scene.mesh(shape["number"])
    vertices, faces = np.frombuffer(packed, "<u4", 2)
    assert faces == 12 and len(packed) == 20 + 12 * (vertices + faces)
    points = np.frombuffer(packed, "<f4", 3 * vertices, 20).reshape(-1, 3) + shape["pose"][12:15]
    assert [*points.min(0), *points.max(0)] == pytest.approx(
        [0, -0.02, -0.01, 0.2, 0.02, 0.01], abs=1e-6
    )


def test_a_cells_mesh_is_drawn_at_its_size_and_place(tmp_path):
    trimesh.creation.box(bounds=[(0, 0, 0), (200, 40, 20)]).export(tmp_path / "bar.stl")
    (tmp_path / "cell.yaml").write_text(
        "arm: industrial6\nobstacles: {bar: {mesh: bar.stl, xyz: [500, 0, 0], rpy: [0, 0, 90]}}"
    )
    with Arm.simulated(tmp_path / "cell.yaml") as simulated:
        display = Display(Planner(simulated.model))
        scene = Scene(display)
        LiveCell(simulated, display, scene, None).show()
    (bar,) = display.boards["fixtures"]
    corners = np.frombuffer(scene.mesh(bar["form"]["number"]), "<f4", 3 * 36, 20).reshape(-1, 3)
    points = np.column_stack([corners, np.ones(36)]) @ np.reshape(bar["poses"], (4, 4))[:, :3]
    assert [*points.min(0), *points.max(0)] == pytest.approx([0.46, 0, 0, 0.5, 0.2, 0.02], abs=1e-5)


def test_the_jaw_of_an_arm_without_its_meshes_is_joined_to_its_hand():
    model = arm("so101")
    jaw = model.joint(model.gripper.joint)
    ends = [
        np.reshape(shape["pose"], (4, 4)).T @ (0, 0, side * shape["size"][2] / 2, 1)
        for shape in Scene(Display(Planner(model))).description["shapes"]
        for side in (-1, 1)
        if model.links[shape["link"]] == jaw.parent
    ]
    assert np.linalg.norm(ends - jaw.origin[:, 3], axis=1).min() < 1e-4


@pytest.mark.parametrize(
    ("names", "short"),
    [
        ("panda_joint1 panda_joint2", "joint1 joint2"),
        ("left_joint_1 left_joint_2", "joint_1 joint_2"),
        ("shoulder_pan_joint elbow_joint wrist_1_joint", "shoulder_pan elbow wrist_1"),
        ("joint a_joint", "joint a_joint"),
        ("only_one", "only_one"),
    ],
)
def test_a_label_keeps_what_tells_a_joint_from_the_others(names, short):
    assert labels(names.split()) == short.split()
