"""Collisions, against Pinocchio trying every pair, and against distances known by construction."""

import pickle
from functools import cache
from itertools import combinations

import numpy as np
import pinocchio as pin
import pytest

from arm_description import load_arm
from arm_description.cell.bodies import Body, Shape
from arm_description.errors import ArmError
from arm_description.poses import pose_from_rpy
from arm_description.urdf.geometry import Transform, coal
from arm_kinematics import Box, Collisions
from support.arms import BUNDLED, REAL, arm, configurations
from support.geometries import random_pose
from support.oracle import Oracle
from support.urdfs import fixed, joint, robot, write

BALL = '<collision><origin xyz="0.5 0 0"/><geometry><sphere radius="0.1"/></geometry></collision>'
# A corner of a cube, 100 mm along each axis.
CORNER = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@cache
def world(name):
    return Collisions(arm(name))


def at(x, y, z):
    return pose_from_rpy([x, y, z], [0, 0, 0])


@pytest.fixture
def pendulum(tmp_path):
    """Makes an arm whose one shape hangs from an axis along y, 0.3 m above the floor."""

    def pendulum(shape=BALL):
        swing = joint("swing", "base", "bob", xyz="0 0 0.3", link=shape)
        return load_arm(write(tmp_path, "arm.urdf", robot(swing, fixed("bob", "tool0"))))

    return pendulum


class EveryPair:
    """Coal's distance between all shapes, placed by Pinocchio, with no broad phase."""

    def __init__(self, collisions):
        self.collisions, self.oracle = collisions, Oracle(collisions.model)
        tree, kind = self.oracle.pin, pin.GeometryType.COLLISION
        self.shapes = pin.buildGeomFromUrdfString(tree, collisions.model.urdf, kind)
        self.data = self.shapes.createData()

    def distances(self, q):
        model, tree = self.collisions.model, self.oracle.pin
        positions = model.positions(q, model.gripper.open if model.gripper else None)
        coordinates = np.array([positions[name] for name in tree.names[1:]])
        pin.updateGeometryPlacements(tree, self.oracle.data, self.shapes, self.data, coordinates)
        things = [
            (tree.frames[each.parentFrame].name, each.parentJoint, each.geometry, pose.homogeneous)
            for each, pose in zip(self.shapes.geometryObjects, self.data.oMg, strict=True)
        ]
        things += [(b.name, 0, coal.Box(*b.size), b.pose) for b in self.collisions.boxes]
        things += [("floor", 0, coal.Halfspace(np.array([0.0, 0, 1]), 0), np.eye(4))]
        least = {}
        for a, b in combinations(things, 2):
            names = frozenset((a[0], b[0]))
            if a[1] != b[1] and names not in self.collisions.ignored:
                at_a, at_b = (Transform(x[3][:3, :3], x[3][:3, 3]) for x in (a, b))
                query = coal.DistanceRequest(), coal.DistanceResult()
                distance = coal.distance(a[2], at_a, b[2], at_b, *query)
                least[names] = min(distance, least.get(names, np.inf))
        return least


@pytest.mark.parametrize("name", BUNDLED)
def test_the_broad_phase_loses_no_pair(name):
    rng, verdicts = np.random.default_rng(0), set()
    boxes = [Box(f"box_{i}", rng.uniform(0.02, 0.2, 3), random_pose(rng, 0.45)) for i in range(4)]
    collisions = world(name).with_boxes(boxes)
    oracle = EveryPair(collisions)
    for q in configurations(collisions.model, 60):
        expected = oracle.distances(q)
        found = {frozenset((c.first, c.second)): c.distance for c in collisions.clearances(q, 0.05)}
        assert found.keys() == {names for names, distance in expected.items() if distance < 0.05}
        for names, distance in found.items():
            assert max(distance, 0) == pytest.approx(max(expected[names], 0), abs=1e-5)
        touching = min(expected.values()) < 0
        assert (collisions.contact(q) is not None) == touching
        verdicts.add(touching)
    assert verdicts == {True, False}


@pytest.mark.parametrize("name", [*BUNDLED, *REAL])
def test_home_is_free(name):
    assert world(name).contact(arm(name).home) is None


def test_a_folded_arm_hits_itself():
    contact = Collisions(arm("industrial6"), floor=False).contact(
        np.radians([0, 90, -70, 0, -135, 0])
    )
    assert contact and {contact.first, contact.second} <= set(arm("industrial6").links)


def test_the_floor_is_at_the_height_of_the_root(pendulum):
    collisions, touch = Collisions(pendulum()), np.arcsin(0.2 / 0.5)
    assert collisions.contact([touch - 1e-4]) is None
    assert str(collisions.contact([touch + 1e-4])) == "bob collides with floor"
    assert str(collisions.clearance([0.0], within=1)) == "bob is 200.0 mm from floor"
    assert collisions.clearance([0.0], within=0.19) is None
    assert Collisions(pendulum(), floor=False).contact([1.5]) is None


def test_another_base_leaves_the_floor_where_it_is():
    upside_down = Collisions(arm("desktop6", base="base"))
    rows = configurations(upside_down.model, 100)
    contacts = [str(upside_down.contact(q)) for q in rows]
    assert contacts == [str(world("desktop6").contact(q)) for q in rows]
    assert any("floor" in contact for contact in contacts)


def test_a_box_is_given_by_its_edges_and_its_centre(pendulum):
    empty = Collisions(pendulum())
    walled = empty.with_boxes([Box("wall", [0.2, 1, 1], at(0.75, 0, 0.3))])
    assert str(walled.clearance([0.0])) == "bob is 50.0 mm from wall"
    assert empty.clearance([0.0]) is None
    assert pickle.loads(pickle.dumps(walled)).clearance([0.0]) == walled.clearance([0.0])


def test_a_mesh_is_judged_by_its_faces_and_not_by_its_bounds(pendulum, tmp_path):
    write(tmp_path, "corner.obj", CORNER)
    mesh = '<collision><geometry><mesh filename="corner.obj"/></geometry></collision>'
    collisions = Collisions(pendulum(mesh))
    for offset, touches in ((0.08, False), (0.035, True)):
        bead = Box("bead", [0.02] * 3, at(offset, offset, 0.3 + offset))
        assert bool(collisions.with_boxes([bead]).contact([0.0])) == touches


@pytest.mark.parametrize("aside", [0, 1e-9, 1e-6, 1e-3])
def test_cylinders_on_one_axis_collide_just_while_they_overlap(pendulum, aside):
    can = '<collision><geometry><cylinder radius="0.0245" length="0.049"/></geometry></collision>'
    empty = Collisions(pendulum(can))
    for height in np.arange(0, 0.06, 0.0025):
        other = Body("can", Shape("cylinder", (0.049,) * 3), at(aside, 0, 0.3 + height))
        world = empty.among((), [other])
        assert bool(world.contact([0.0])) == (height < 0.049)
        if height > 0.049:
            assert world.clearance([0.0]).distance == pytest.approx(height - 0.049, abs=1e-8)


def test_an_estimated_shape_refuses_nothing(pendulum):
    model = pendulum(shape="")
    assert "bob" in model.estimated_shapes
    assert Collisions(model, [Box("fog", [9, 9, 9], np.eye(4))]).contact([1.5]) is None


def test_the_base_may_stand_in_a_box():
    plinth = Box("plinth", [0.5, 0.5, 0.1], np.eye(4))
    assert world("industrial6").with_boxes([plinth]).contact(arm("industrial6").home) is None


def test_the_first_contact_along_a_path_is_found(pendulum):
    collisions, path = Collisions(pendulum()), np.linspace(-1, 1, 201)[:, None]
    row, contact = collisions.first_contact(path)
    assert (row, contact.second) == (np.searchsorted(path[:, 0], np.arcsin(0.4)), "floor")
    assert collisions.first_contact(path[:row]) is None
    assert collisions.first_contact(path[:0]) is None


@pytest.mark.parametrize(
    ("size", "pose", "message"),
    [
        ([1, 0, 1], np.eye(4), "the size of bin must be positive"),
        ([1, np.nan, 1], np.eye(4), "the size of bin: y is NaN"),
        ([1, 1], np.eye(4), "the size of bin must have 3 numbers"),
        ([1, 1, 1], np.zeros((4, 4)), "the last row of the pose of bin"),
    ],
)
def test_a_bad_box_is_named(size, pose, message):
    with pytest.raises(ArmError, match=message):
        Box("bin", size, pose)


def test_bad_joints_are_not_taken_for_free_space():
    with pytest.raises(ArmError, match="joint_2 is NaN"):
        world("simple3").contact([0, np.nan, 0])
    with pytest.raises(ArmError, match=r"q\[1\]: joint_3 is NaN"):
        world("simple3").first_contact([[0, 0, 0], [0, 0, np.nan]])
