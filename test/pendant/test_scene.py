"""Meshes, as the page is given them."""

import base64

import numpy as np
import pytest
import trimesh

from arm_description import load_arm
from arm_motion import Planner
from arm_pendant.display import Display
from arm_pendant.scene import describe_scene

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
    shapes = describe_scene(Display(Planner(model)))["shapes"]
    (shape,) = [each for each in shapes if model.links[each["link"]] == "arm"]
    points = np.frombuffer(base64.b64decode(shape["vertices"]), "<f4").reshape(-1, 6)[:, :3]
    assert [*points.min(0), *points.max(0)] == pytest.approx(
        [0, -0.02, -0.01, 0.2, 0.02, 0.01], abs=1e-6
    )
