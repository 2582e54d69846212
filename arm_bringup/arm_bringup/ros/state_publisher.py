"""`robot_description` and TF, for a machine that has no robot_state_publisher."""

import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage
from transforms3d.quaternions import mat2quat, qmult

from arm_description.errors import ArmError
from arm_description.model import Joint
from arm_description.ros import LATCHED, ArmNode, run, transform_message


class StatePublisher(ArmNode):
    """Publishes each moving joint's transform with the stamp of the newest joint state.

    Like robot_state_publisher, it leaves out a joint that no state has named.
    """

    def __init__(self) -> None:
        super().__init__("robot_state_publisher")
        self.setting("robot_description", self.model.urdf, "The URDF, for tools that ask for it")
        frequency = self.setting("publish_frequency", 50.0, "The most TF messages in a second")
        if not frequency > 0.0:
            raise ArmError(f"publish_frequency must be above 0, not {frequency}")
        joints = self.model.joints
        fixed = [_at_zero(joint) for joint in joints if joint.kind == "fixed"]
        self._moving = [_MovingJoint(joint) for joint in joints if joint.kind != "fixed"]
        self._positions: dict[str, float] = {}

        for transform in fixed:
            transform.header.stamp = self.get_clock().now().to_msg()
        self.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=fixed))
        description = self.create_publisher(String, "robot_description", LATCHED)
        description.publish(String(data=self.model.urdf))
        self._tf = self.create_publisher(TFMessage, "/tf", 100)
        self._take_states = self.poll(JointState, "joint_states", depth=4)
        self.every(1.0 / frequency, self._publish)

    def _publish(self) -> None:
        stamp = None
        for state in self._take_states():
            if len(state.name) == len(state.position) and math.isfinite(sum(state.position)):
                self._positions.update(zip(state.name, state.position, strict=True))
                stamp = state.header.stamp
        if stamp is not None:
            known = (joint for joint in self._moving if joint.source in self._positions)
            transforms = [joint.transform(self._positions, stamp) for joint in known]
            self._tf.publish(TFMessage(transforms=transforms))


class _MovingJoint:
    """Rewrites one message in place, which is far cheaper than making its five objects anew."""

    def __init__(self, joint: Joint) -> None:
        self._joint = joint
        self.source = joint.leader
        self._message = _at_zero(joint)
        self._position = 0.0
        self._rotation = mat2quat(joint.origin[:3, :3])
        self._half_turned = np.array(qmult(self._rotation, (0.0, *joint.axis)))

    def transform(self, positions: dict[str, float], stamp: Time) -> TransformStamped:
        position = positions[self.source]
        if mimic := self._joint.mimic:
            position = mimic.multiplier * position + mimic.offset
        if position != self._position:
            self._move_to(position)
        self._message.header.stamp = stamp
        return self._message

    def _move_to(self, position: float) -> None:
        self._position = position
        if self._joint.kind == "prismatic":
            at = self._message.transform.translation
            at.x, at.y, at.z, _ = (self._joint.origin @ (*self._joint.axis * position, 1)).tolist()
        else:
            # origin * (cos(q/2) + sin(q/2) axis), as quaternions
            turned = math.cos(position / 2) * self._rotation
            turned += math.sin(position / 2) * self._half_turned
            rotation = self._message.transform.rotation
            rotation.w, rotation.x, rotation.y, rotation.z = turned.tolist()


def _at_zero(joint: Joint) -> TransformStamped:
    return TransformStamped(
        header=Header(frame_id=joint.parent),
        child_frame_id=joint.child,
        transform=transform_message(joint.origin),
    )


def main() -> None:
    """Run the state publisher."""
    run(StatePublisher)
