"""The joints from base to tip as one record, and its forward kinematics and Jacobian.

Each moving joint gets a frame whose z is its axis, so that however the URDF places its frames

    tip = origin_1 Z(q_1) origin_2 Z(q_2) ... tip_origin,

where Z turns about z or slides along it. A mimic joint is one more factor, driven by its leader.
"""

import numpy as np

from arm_description.errors import DescriptionError
from arm_description.model import MAX_JOINTS, ArmModel, Array
from arm_kinematics.kernels.compiled import (
    Record,
    Records,
    entry,
    formula,
    on_stack,
    record,
    routine,
)
from arm_kinematics.kernels.spatial import (
    LARGEST,
    Frame,
    Vector,
    compose,
    cross,
    load,
    scale,
    screw,
    store,
    subtract,
)
from arm_kinematics.kernels.trig import TURN, from_radians
from arm_kinematics.tree import driven_by, frame_along, link_poses

MAX_AXES = 16  # with mimic joints
_BLOCK = 64  # poses whose frames stay in the fastest cache while each joint is applied to all

CHAIN = np.dtype(
    [
        ("joints", "i8"),
        ("axes", "i8"),
        ("reach", "f8"),  # m: no position of the tip is further from the first joint
        # For each axis:
        ("origin", "f8", (MAX_AXES, 3, 4)),  # in the frame of the axis before
        ("driver", "i8", (MAX_AXES,)),  # the entry of q that moves it
        ("turn", "f8", (MAX_AXES,)),  # radians per unit of that entry
        ("slide", "f8", (MAX_AXES,)),  # metres per unit of that entry
        ("tip_origin", "f8", (3, 4)),
        # For each joint:
        ("lower", "f8", (MAX_JOINTS,)),
        ("upper", "f8", (MAX_JOINTS,)),
        ("periodic", "u1", (MAX_JOINTS,)),  # a whole turn leaves the pose as it was
        ("unit", "f8", (MAX_JOINTS,)),  # the motion that counts as much as one radian
    ],
    align=True,
)
Chain = Records  # of one CHAIN
_FRAMES = np.dtype([("matrix", "f8", (3, 4, _BLOCK)), ("q", "f8", (_BLOCK,))])


def build_chain(model: ArmModel) -> Chain:
    """The model's chain, in its base."""
    count = len(model.joint_names)
    at_zero = link_poses(model, dict.fromkeys(model.joint_names, 0.0))
    moving = [(j, driven) for j in model.chain() if (driven := driven_by(model, j))]
    if not 1 <= count <= MAX_JOINTS or len(moving) > MAX_AXES:
        raise DescriptionError(
            f"{model.name} has {count} joints that move {len(moving)} axes; "
            f"kinematics takes 1 to {MAX_JOINTS} joints and at most {MAX_AXES} axes"
        )
    frames = [at_zero[joint.child] @ frame_along(joint.axis, np.zeros(3)) for joint, _ in moving]
    frames = [np.eye(4), *frames, at_zero[model.tip]]
    origins = (np.linalg.inv(frames[:-1]) @ frames[1:])[:, :3]
    driver = np.array([index for _, (index, _) in moving])
    rate = np.array([multiplier for _, (_, multiplier) in moving])
    sliding = np.array([joint.kind == "prismatic" for joint, _ in moving])
    travel = abs(rate * np.maximum(-model.lower, model.upper)[driver])[sliding].sum()
    reach = max(np.linalg.norm(origins[1:, :, 3], axis=1).sum() + travel, 1e-3)
    return record(
        CHAIN,
        joints=count,
        axes=len(moving),
        reach=reach,
        origin=origins[:-1],
        driver=driver,
        turn=rate * ~sliding,
        slide=rate * sliding,
        tip_origin=origins[-1],
        lower=model.lower,
        upper=model.upper,
        periodic=[(~sliding & (rate % 1 == 0))[driver == i].all() for i in range(count)],
        unit=[reach if sliding[driver == i].any() else 1.0 for i in range(count)],
    )


def spread(chain: Chain, count: int, in_range: bool = True) -> Array:
    """`count` joint vectors, the same each time, over the ranges or else over whole turns."""
    joints = chain["joints"][0]
    lower, upper, periodic = (chain[name][0, :joints] for name in ("lower", "upper", "periodic"))
    whole = ((periodic == 1) & (not in_range)) | ~np.isfinite(upper - lower)
    lower, upper = np.where(whole, -TURN / 2, lower), np.where(whole, TURN / 2, upper)
    return np.random.default_rng(0).uniform(lower, upper, (count, joints))


@formula
def _advance(frame: Frame, origin: Frame, turn: float, slide: float) -> Frame:
    """From the frame of one axis to that of the next."""
    return screw(compose(frame, origin), from_radians(turn), slide)


@formula
def _identity() -> Frame:
    x, y, z = Vector(1.0, 0.0, 0.0), Vector(0.0, 1.0, 0.0), Vector(0.0, 0.0, 1.0)
    return Frame(x, y, z, Vector(0.0, 0.0, 0.0))


@routine
def forward(chain: Record, q: Array) -> Frame:
    """The tip in the base."""
    frame = _identity()
    for i in range(chain.axes):
        value = q[chain.driver[i]]
        frame = _advance(
            frame, load(chain.origin[i]), chain.turn[i] * value, chain.slide[i] * value
        )
    return compose(frame, load(chain.tip_origin))


@routine
def forward_with_jacobian(chain: Record, q: Array, jacobian: Array) -> Frame:
    """The tip in the base. Also fills the (6, n) Jacobian.

    An axis z through p adds `(z x (tip - p), z)` to its column if it turns, `(z, 0)` if it slides.
    """
    for joint in range(chain.joints):
        for row in range(6):
            jacobian[row, joint] = 0.0
    frame = _identity()
    for i in range(chain.axes):
        joint, turn, slide = chain.driver[i], chain.turn[i], chain.slide[i]
        frame = _advance(frame, load(chain.origin[i]), turn * q[joint], slide * q[joint])
        spin = scale(turn, frame.z)
        _add_rows(jacobian, 0, joint, subtract(scale(slide, frame.z), cross(spin, frame.origin)))
        _add_rows(jacobian, 3, joint, spin)
    tip = compose(frame, load(chain.tip_origin))
    for joint in range(chain.joints):
        spin = Vector(jacobian[3, joint], jacobian[4, joint], jacobian[5, joint])
        _add_rows(jacobian, 0, joint, cross(spin, tip.origin))
    return tip


@formula
def _add_rows(matrix: Array, row: int, column: int, vector: Vector) -> None:
    matrix[row, column] += vector.x
    matrix[row + 1, column] += vector.y
    matrix[row + 2, column] += vector.z


@routine
def is_finite(q: Array) -> bool:
    finite = True
    for i in range(len(q)):
        finite &= abs(q[i]) < LARGEST
    return finite


@entry
def fk_one(chains: Chain, q: Array, pose: Array) -> bool:
    """Fill `pose`, and return whether `q` was valid."""
    store(forward(chains[0], q), pose)
    return is_finite(q)


@entry
def jacobian_one(chains: Chain, q: Array, jacobian: Array) -> bool:
    """Fill `jacobian`, and return whether `q` was valid."""
    forward_with_jacobian(chains[0], q, jacobian)
    return is_finite(q)


@entry
def jacobian_many(chains: Chain, q: Array, jacobians: Array) -> None:
    for i in range(len(q)):
        forward_with_jacobian(chains[0], q[i], jacobians[i])


@entry
def fk_many(chains: Chain, q: Array, poses: Array) -> None:
    """`forward` with its loops exchanged, so that the inner one is over poses and vectorises."""
    chain, block = chains[0], on_stack(_FRAMES)
    for start in range(0, len(q), _BLOCK):
        size = min(_BLOCK, len(q) - start)
        for k in range(size):
            _put(block, k, _identity())
        for i in range(chain.axes):
            origin, turn, slide = load(chain.origin[i]), chain.turn[i], chain.slide[i]
            for k in range(size):
                block.q[k] = q[start + k, chain.driver[i]]
            for k in range(size):
                value = block.q[k]
                _put(block, k, _advance(_get(block, k), origin, turn * value, slide * value))
        tip_origin = load(chain.tip_origin)
        for k in range(size):
            _put(block, k, compose(_get(block, k), tip_origin))
        for k in range(size):
            store(_get(block, k), poses[start + k])


@formula
def _get(block: Record, k: int) -> Frame:
    return load(block.matrix[:, :, k])


@formula
def _put(block: Record, k: int, frame: Frame) -> None:
    matrix = block.matrix
    for column, vector in enumerate(frame):
        matrix[0, column, k], matrix[1, column, k], matrix[2, column, k] = vector
