"""The real move_group and RViz, in a cell."""

import numpy as np
import pytest
from geometry_msgs.msg import Point
from shape_msgs.msg import Mesh, MeshTriangle, SolidPrimitive

from arm_description.poses import pose_from_rpy
from arm_description.ros import pose_message
from arm_kinematics import Collisions
from arm_motion import MoveError
from support.cells_in_ros import down_at, pick_plank, tidy_cell, write_cell
from support.controller import Tape
from support.mesh_files import CORNERS, FACES
from support.stock import launched_with_moveit, require_packages

require_packages("moveit_ros_move_group", "moveit_planners_ompl", "pilz_industrial_motion_planner")

from moveit_msgs.msg import CollisionObject, PlanningScene  # noqa: E402
from moveit_msgs.srv import ApplyPlanningScene  # noqa: E402

from support.move_group import PILZ, SUCCESS, MoveIt  # noqa: E402

NAMES = "floor", "stand", "table", "wedge", "door", "belt", "plank"
STANDING = {f"controller:{name}" for name in NAMES}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cell")
    file = write_cell(folder)
    with launched_with_moveit(file, folder / "install", rviz=False) as launch:
        launch.file = file
        yield MoveIt(launch)
    assert "Traceback" not in launch.output and "refused" not in launch.output


@pytest.fixture
def moveit(running):
    running.arm.move_free(running.model.home)
    tidy_cell(running.arm, running.launch.file)
    running.client.spin_until(lambda: running.scene_objects() == STANDING)
    assert not running.attached_objects() and not running.touches(running.model.home)
    return running


def with_cup_at(arm, *xyz):
    return arm.kinematics.ik(down_at(*xyz) @ np.linalg.inv(arm.cell.tools["cup"].point))


def goes_round(moveit, goal):
    """The straight way is refused, and OMPL's keeps out of all that our own checks know."""
    arm = moveit.arm
    assert moveit.move(goal, PILZ) != SUCCESS
    tape = Tape(arm)
    assert moveit.move(goal) == SUCCESS
    tape.stop()
    assert abs(arm.joints - goal).max() < 2e-3
    # MoveIt checks a path at intervals, so it may graze an edge between two.
    cores = [type(b)(b.name, b.shape.shrunk(0.005), b.pose, b.held) for b in arm.cell.state.bodies]
    assert Collisions(arm.model, bodies=cores).first_contact(tape.ticks.position) is None


def test_moveit_goes_round_a_mesh_and_sees_a_door_move(moveit):
    arm = moveit.arm
    arm.move_joint(with_cup_at(arm, 0.4, -0.25, 0.2))
    assert "controller:wedge" in moveit.touches(with_cup_at(arm, 0.27, -0.41, 0.2))
    goes_round(moveit, with_cup_at(arm, 0.1, -0.46, 0.2))
    behind = with_cup_at(arm, -0.3, 0.3, 0.4)
    assert "controller:door" not in moveit.touches(behind)
    arm.set_output("open", True)
    moveit.client.spin_until(lambda: "controller:door" in moveit.touches(behind))


def test_moveit_plans_with_the_held_part(moveit):
    arm = moveit.arm
    beside = with_cup_at(arm, 0.41, -0.22, 0.2)  # the cup clears the table, and the plank would not
    assert not moveit.touches(beside)
    pick_plank(arm)
    moveit.client.spin_until(lambda: moveit.attached_objects() == {"controller:plank (held)"})
    assert moveit.touches(beside) == {"controller:plank (held)", "controller:table"}
    assert "controller:plank" not in moveit.scene_objects() and not moveit.touches(arm.joints)
    goes_round(moveit, with_cup_at(arm, 0.41, 0.28, 0.1))
    arm.set_output("vacuum", False)
    moveit.client.spin_until(lambda: moveit.scene_objects() == STANDING)
    assert not moveit.attached_objects()


def test_an_object_added_in_moveit_refuses_our_moves_until_it_is_moved_away(moveit):
    arm, client, goal = moveit.arm, moveit.client, down_at(0.41, 0.3, 0.46)

    def apply(name, xyz, operation=CollisionObject.ADD, **shapes):
        message = CollisionObject(id=name, operation=operation, **shapes)
        message.header.frame_id, message.pose = "base_link", pose_message(pose_from_rpy(xyz))
        request = ApplyPlanningScene.Request(scene=PlanningScene(is_diff=True))
        request.scene.robot_state.is_diff = True
        request.scene.world.collision_objects = [message]
        assert client.call(ApplyPlanningScene, "apply_planning_scene", request).success

    def added():
        return {body.name: body.pose[:3, 3] for body in arm.cell.state.added}

    mesh = Mesh(
        vertices=[Point(x=x, y=y, z=z) for x, y, z in CORNERS / 1000],
        triangles=[MeshTriangle(vertex_indices=list(face)) for face in FACES],
    )
    ball, origin = (
        SolidPrimitive(type=SolidPrimitive.SPHERE, dimensions=[0.05]),
        pose_message(np.eye(4)),
    )
    apply("rock", (0.39, 0.2, 0.2), meshes=[mesh], mesh_poses=[origin])
    apply("ball", (-0.5, -0.5, 0.2), primitives=[ball], primitive_poses=[origin])
    client.spin_until(lambda: added().keys() == {"rock", "ball"})
    assert added()["ball"] == pytest.approx((-0.5, -0.5, 0.25))
    with pytest.raises(MoveError, match="would hit rock"):
        arm.move_line(goal)
    assert moveit.scene_objects() == STANDING | {"rock", "ball"}
    apply("rock", (1.39, 0.2, 0.2), CollisionObject.MOVE)
    client.spin_until(lambda: added()["rock"][0] > 1)
    arm.move_line(goal)
    apply("", (0, 0, 0), CollisionObject.REMOVE)  # all of them, ours too
    client.spin_until(lambda: not added() and moveit.scene_objects() == STANDING)
