"""What a caller may pass, and what is said about anything else."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from arm_description.errors import ArmError
from arm_description.poses import pose_from_quaternion
from support.arms import configurations
from support.geometries import angle_gap, pose_gap
from support.kinematics import kinematics

# One for each method, since each reads its input in its own compiled code.
ARMS = ("industrial6", "ar4", "xarm6")


def changed(array, index, value):
    result = np.array(array, dtype=float)
    result[index] = value
    return result


BAD_POSES = {
    "NaN": (changed(np.eye(4), (1, 3), np.nan), r"\[1, 3\] is NaN"),
    "NaN in the rotation": (changed(np.eye(4), (2, 0), np.nan), r"\[2, 0\] is NaN"),
    "NaN in the last row": (changed(np.eye(4), (3, 1), np.nan), r"\[3, 1\] is NaN"),
    "infinity": (changed(np.eye(4), (0, 3), -np.inf), r"\[0, 3\] is infinite"),
    "huge": (changed(np.eye(4), (0, 3), 1e200), r"\[0, 3\] is 1e\+200, beyond the limit"),
    "scaled": (np.diag([1.01, 1, 1, 1]), "not a rotation: its columns are 0.02 from orthonormal"),
    "sheared": (changed(np.eye(4), (0, 1), 0.01), "not a rotation"),
    "zeros": (np.diag([0.0, 0, 0, 1]), "not a rotation"),
    "mirrored": (np.diag([1.0, 1, -1, 1]), "not a rotation but a reflection"),
    "transposed": (changed(np.eye(4), (3, 0), 0.4), "last row of .* must be 0 0 0 1"),
}
BAD_JOINTS = {
    "short": (np.zeros(5), r"must have 6 numbers \(joint_?1, .* but has shape \(5,\)"),
    "one number": (0.0, "must have 6 numbers"),
    "NaN": (changed(np.zeros(6), 2, np.nan), "joint_?3 is NaN"),
    "infinity": (changed(np.zeros(6), 5, np.inf), "joint_?6 is infinite"),
    "huge": (changed(np.zeros(6), 0, 1e300), "joint_?1 is 1e.300, beyond the limit"),
    "text": ("home", "must be an array of numbers"),
    "ragged": ([0, [1, 2], 0, 0, 0, 0], "must be an array of numbers"),
}


@pytest.mark.parametrize("case", BAD_POSES)
@pytest.mark.parametrize("name", ARMS)
def test_what_is_no_pose_is_refused_with_its_cause_and_place(name, case):
    kin, (pose, message) = kinematics(name), BAD_POSES[case]
    for call in (kin.ik, kin.ik_all, kin.branches):
        with pytest.raises(ArmError, match=message):
            call(pose)
    with pytest.raises(ArmError, match=message) as caught:
        kin.ik_batch(changed(kin.fk(configurations(kin.model, 9)), 7, pose))
    assert "poses[7]" in str(caught.value)


@pytest.mark.parametrize("shape", [(3, 3), (3, 4), (4, 3), (16,), (0, 4), (1, 4, 4), (4, 4, 1)])
@pytest.mark.parametrize("name", ARMS)
def test_a_pose_of_the_wrong_shape_is_refused(name, shape):
    kin = kinematics(name)
    for call in (kin.ik, kin.ik_all):
        with pytest.raises(ArmError, match="pose must be a 4x4 matrix, but has shape"):
            call(np.ones(shape))
    with pytest.raises(ArmError, match=r"poses must have shape \(N, 4, 4\)"):
        kin.ik_batch(np.ones((2, *shape)))


@pytest.mark.parametrize("case", BAD_JOINTS)
@pytest.mark.parametrize("name", ARMS)
def test_what_is_no_joint_vector_is_refused_with_the_joint(name, case):
    kin, (q, message) = kinematics(name), BAD_JOINTS[case]
    for call in (kin.fk, kin.jacobian, kin.frames, kin.singularity, kin.manipulability):
        with pytest.raises(ArmError, match=f"^q.*{message}"):
            call(q)
    for call in (kin.ik, kin.ik_all, kin.branches):
        with pytest.raises(ArmError, match=f"^seed.*{message}"):
            call(kin.fk(kin.model.home), q)


def test_a_bad_row_of_a_batch_is_named():
    kin = kinematics("industrial6")
    for call in (kin.fk, kin.jacobian):
        with pytest.raises(ArmError, match=r"q\[70\]: joint_2 is NaN"):
            call(changed(np.zeros((100, 6)), (70, 1), np.nan))
        for shape in ((6, 5), (2, 6, 6)):
            with pytest.raises(ArmError, match="q must have rows of 6 numbers"):
                call(np.zeros(shape))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 2]}, "weights must have 6 numbers"),
        ({"weights": [1, 1, -1, 1, 1, 1]}, "weights: joint_3 is -1, but must not be negative"),
        ({"max_step": np.nan}, "max_step: joint_1 is NaN"),
        ({"max_step": "far"}, "max_step must be an array of numbers"),
    ],
)
def test_a_bad_option_is_named(options, message):
    kin = kinematics("industrial6")
    with pytest.raises(ArmError, match=message):
        kin.ik(kin.fk(kin.model.home), **options)


def test_an_unknown_finger_is_answered_with_the_known_joints():
    kin = kinematics("industrial6")
    with pytest.raises(ArmError, match=r"no joint is called thumb; there are .*gripper_joint"):
        kin.frames(kin.model.home, {"thumb": 0.0})


def test_complex_numbers_are_refused_and_not_cut_short():
    with pytest.raises(ArmError, match="q must be an array of numbers"):
        kinematics("industrial6").fk([1j, 0, 0, 0, 0, 0])


@pytest.mark.parametrize("name", ARMS)
def test_a_rotation_typed_to_three_decimals_means_the_nearest_exact_one(name):
    kin = kinematics(name)
    for q in kin.model.home + np.random.default_rng(0).uniform(-0.3, 0.3, (20, 6)):
        typed = kin.fk(q).round(3)
        meant, rotation = typed.copy(), Rotation.from_matrix(typed[:3, :3])
        left, _, right = np.linalg.svd(typed[:3, :3])
        meant[:3, :3] = left @ right
        assert pose_gap(kin, kin.ik(typed, q), meant) < 1e-9
        assert (angle_gap(kin.ik_batch([typed])[0], kin.ik(typed, q)) < 1e-8).any()

        from_quaternion = pose_from_quaternion(typed[:3, 3], rotation.as_quat().round(3))
        assert pose_gap(kin, kin.ik(from_quaternion, q), meant) < 3e-3


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = {
    "list": np.ndarray.tolist,
    "float32": np.float32,
    "big-endian": lambda array: array.astype(">f8"),
    "column-major": np.asfortranarray,
    "strided": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "read-only": read_only,
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_array_gives_the_same_answer(form):
    kin, convert = kinematics("industrial6"), FORMS[form]
    rows = kin.model.home + np.random.default_rng(0).uniform(-0.3, 0.3, (3, 6))
    poses = kin.fk(rows)
    assert_allclose(kin.fk(convert(rows[0])), poses[0], atol=1e-6)
    assert_allclose(kin.fk(convert(rows)), poses, atol=1e-6)
    assert_allclose(kin.ik(convert(poses[0]), convert(rows[0])), rows[0], atol=1e-5)
    assert_allclose(kin.ik_all(convert(poses[0]), convert(rows[0]))[0], rows[0], atol=1e-5)
    assert_allclose(kin.ik_batch(convert(poses)), kin.ik_batch(poses), atol=1e-4)


def test_whole_numbers_are_accepted():
    kin = kinematics("industrial6")
    assert np.array_equal(kin.fk(np.zeros(6, int)), kin.fk(np.zeros(6)))


@pytest.mark.parametrize("name", ARMS)
def test_arguments_are_left_alone_and_answers_are_the_callers(name):
    kin = kinematics(name)
    seed, pose = kin.model.home.copy(), kin.fk(kin.model.home + 0.1).round(4)
    before, first = pose.copy(), kin.ik(pose, seed)
    kept = first.copy()
    kin.ik(kin.fk(seed), seed)[:] = 0.0
    assert np.array_equal(pose, before) and np.array_equal(seed, kin.model.home)
    assert np.array_equal(first, kept)
