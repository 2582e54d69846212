"""The cell in a stand-in for move_group's scene, and that scene's own objects in the cell."""

from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import Point
from moveit_msgs.msg import AttachedCollisionObject, CollisionObject, PlanningScene
from numpy.testing import assert_allclose
from shape_msgs.msg import Mesh, MeshTriangle, Plane, SolidPrimitive
from std_msgs.msg import Header, String

from arm_description import load_cell
from arm_description.cell.meshes import triangles_of
from arm_description.cell.state import CellState
from arm_description.model_json import model_to_json
from arm_description.poses import pose_from_rpy
from arm_description.ros import LATCHED, from_pose, pose_message
from arm_interfaces import msg, srv
from arm_kinematics.ros.cells import cell_message, from_body, state_message
from support.cells_in_ros import write_cell
from support.mesh_files import CORNERS, FACES
from support.ros import Client, new_namespace, start_node
from support.scene_stand_in import MoveGroup


class Controller:
    """Its topics, and `set_added`."""

    def __init__(self, client, cell):
        self.state, self.calls = CellState.at_start(cell), 0
        self._layouts = client.create_publisher(msg.Cell, "arm_controller/cell", LATCHED)
        self._moments = client.create_publisher(msg.CellState, "arm_controller/cell_state", LATCHED)
        self._revision = 0
        client.create_service(srv.SetAdded, "arm_controller/set_added", self._set_added)
        model = client.publisher(String, "arm_controller/model", LATCHED)
        model.publish(String(data=model_to_json(cell.arm)))
        self.change()

    def change(self, **changes):
        self.state, self._revision = replace(self.state, **changes), self._revision + 1
        moment = state_message(self.state)
        moment.revision = self._revision
        self._moments.publish(moment)
        self._layouts.publish(cell_message(self.state, self._revision))

    def _set_added(self, request, response):
        self.calls += 1
        self.change(added=tuple(map(from_body, request.bodies)))
        return response


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    namespace, cell = new_namespace(), load_cell(write_cell(tmp_path_factory.mktemp("cell")))
    with start_node("arm_bringup.ros.planning_scene", namespace), Client(namespace) as client:
        client.controller, client.scene = Controller(client, cell), MoveGroup(client)
        client.spin_until(lambda: "controller:wedge" in client.scene.objects, 120)
        yield client


def settle(client):
    looks = client.scene.looks
    client.spin_until(lambda: client.scene.looks > looks + 2, 60)


def test_every_shape_arrives_and_only_what_is_at_the_base_may_touch_it(client):
    objects = {
        name.removeprefix("controller:"): each for name, each in client.scene.objects.items()
    }
    assert objects.keys() >= {"floor", "stand", "table", "door", "belt", "plank"}
    assert list(objects["door"].primitives[0].dimensions) == [0.2, 0.02]
    (mesh,), (pose,) = objects["wedge"].meshes, objects["wedge"].mesh_poses
    corners = (
        np.array([(each.x, each.y, each.z) for each in mesh.vertices]) + from_pose(pose)[:3, 3]
    )
    wanted = (CORNERS[FACES] + (250, -450, 100)) / 1000
    assert_allclose(corners[[each.vertex_indices for each in mesh.triangles]], wanted, atol=1e-6)
    assert "base_link" in client.scene.may_touch("controller:stand")
    assert "controller:table" not in client.scene.matrix.entry_names


def test_a_held_part_is_attached_and_nothing_else_is_sent_again(client):
    scene, controller, lying = client.scene, client.controller, client.controller.state.parts
    wedge, in_tip = scene.objects["controller:wedge"], pose_from_rpy((0, 0, 0.155))
    controller.change(parts={"plank": replace(lying["plank"], held_by="cup", in_tip=in_tip)})
    client.spin_until(lambda: scene.attached and "controller:plank" not in scene.objects, 60)
    (held,) = scene.attached.values()
    assert held.link_name == held.object.header.frame_id == controller.state.cell.arm.tip
    assert {"cup", "link_6"} <= set(held.touch_links) and "link_4" not in held.touch_links
    assert_allclose(from_pose(held.object.primitive_poses[0]), in_tip)
    controller.change(parts=lying)
    client.spin_until(lambda: not scene.attached and "controller:plank" in scene.objects, 60)
    assert held.object.id not in scene.objects and scene.objects["controller:wedge"] is wedge


def test_a_users_objects_reach_the_controller_move_and_go_with_no_echo(client):
    scene, controller = client.scene, client.controller

    def added():
        return {body.name: body for body in controller.state.added}

    def new(name, frame="world", **shapes):
        pose = pose_message(pose_from_rpy((1, 0, 0), (0, 0, np.pi / 2)))
        made = CollisionObject(id=name, header=Header(frame_id=frame), pose=pose, **shapes)
        (kind,) = (key for key in ("primitive", "mesh", "plane") if key in next(iter(shapes)))
        setattr(made, f"{kind}_poses", [pose_message(pose_from_rpy((0, 0, 0.5)))])
        return made

    mesh = Mesh(
        vertices=[Point(x=x, y=y, z=z) for x, y, z in CORNERS / 1000],
        triangles=[MeshTriangle(vertex_indices=list(face)) for face in FACES],
    )
    can = SolidPrimitive(type=SolidPrimitive.CYLINDER, dimensions=[0.3, 0.05])
    theirs = [
        new("rock", meshes=[mesh]),
        new("can", primitives=[can]),
        new("wall", planes=[Plane(coef=[2.0, 0.0, 0.0, -1.0])]),
        new("riddle", primitives=[SolidPrimitive(type=9)]),
    ]
    scene.objects |= {each.id: each for each in theirs}
    rod = new("rod", "link_6", primitives=[can])
    scene.attached["rod"] = AttachedCollisionObject(link_name="link_6", object=rod)
    client.spin_until(lambda: added().keys() == {"rock", "can", "wall", "rod"}, 60)
    rock, (x, y, z) = added()["rock"], CORNERS[FACES].T / 1000
    placed = triangles_of(rock.shape) @ rock.pose[:3, :3].T + rock.pose[:3, 3]
    assert_allclose(placed, np.array([1 - y, x, z + 0.5]).T, atol=1e-6)
    assert added()["can"].shape[:2] == ("cylinder", (0.1, 0.1, 0.3)) and added()["rod"].held
    assert_allclose(added()["wall"].pose[:3, 2:], [(0, 1), (1, 0.5), (0, 0.5)], atol=1e-12)

    settle(client)
    calls, applied, fetched = controller.calls, scene.applied, scene.fetched
    settle(client)
    assert (controller.calls, scene.applied) == (calls, applied)
    assert "controller:rock" not in scene.objects

    theirs[1].pose.position.x = 2.0
    news = PlanningScene(is_diff=True)
    news.world.collision_objects = [theirs[1]]
    client.publisher(PlanningScene, "monitored_planning_scene").publish(news)
    client.spin_until(lambda: added()["can"].pose[0, 3] == 2.0, 60)
    del scene.objects["rock"], scene.attached["rod"]
    client.spin_until(lambda: added().keys() == {"can", "wall"}, 60)
    assert scene.fetched == fetched
