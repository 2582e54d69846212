"""move_group's YAML files. Each function gives one, and its docstring heads the file."""

from typing import Any

import numpy as np

from arm_description.model import ArmModel, Array
from arm_description.tree import random_joints
from arm_kinematics import Kinematics
from arm_moveit_config.srdf import ARM, arm_groups

SPEED_SHARE = 0.95
ACCELERATION_SHARE = 0.7
SCALING = 0.25  # of those, for a request that names no share
_BLEND_SHARE = 0.5  # in a blend, one line brakes while the next speeds up
_GRIPPER_RAMP = 0.1  # s from rest to full speed
_POSES = 500

Parameters = dict[str, Any]


def joint_limits(model: ArmModel) -> Parameters:
    """Below the arm's own limits. MoveIt plans right at these, and between its points
    the acceleration reaches 1.4 times what it planned."""
    speeds = SPEED_SHARE * model.max_velocity
    accelerations = ACCELERATION_SHARE * model.max_acceleration
    joints = {
        name: _limits(velocity=speeds[i], acceleration=accelerations[i], jerk=model.max_jerk[i])
        for i, name in enumerate(model.joint_names)
    }
    if gripper := model.gripper:
        speed = SPEED_SHARE * gripper.max_velocity
        joints[gripper.joint] = _limits(velocity=speed, acceleration=speed / _GRIPPER_RAMP)
    return {
        "default_velocity_scaling_factor": SCALING,
        "default_acceleration_scaling_factor": SCALING,
        "joint_limits": joints,
    }


def kinematics(model: ArmModel) -> Parameters:
    """MoveIt's numerical solver. For exact IK, call arm_kinematics/compute_ik and
    give MoveIt the answer as a joint goal."""
    return {
        group: {
            "kinematics_solver": "kdl_kinematics_plugin/KDLKinematicsPlugin",
            "kinematics_solver_timeout": 0.05,
            "position_only_ik": group == ARM and len(model.joint_names) < 6,
        }
        for group in arm_groups(model)
    }


def moveit_controllers(model: ArmModel) -> Parameters:
    """The controller node's two actions. Duration monitoring is off, because it would
    cancel a move that is paused or slowed by the speed override."""
    controllers: Parameters = {
        "arm_controller": {
            "type": "FollowJointTrajectory",
            "action_ns": "follow_joint_trajectory",
            "default": True,
            "joints": list(model.joint_names),
        }
    }
    if gripper := model.gripper:
        controllers["gripper_controller"] = {
            "type": "GripperCommand",
            "action_ns": "gripper_cmd",
            "default": True,
            "joints": [gripper.joint],
            "max_effort": float(gripper.max_effort),
        }
    manager = "moveit_simple_controller_manager"
    return {
        "moveit_controller_manager": f"{manager}/MoveItSimpleControllerManager",
        manager: {"controller_names": list(controllers), **controllers},
        "trajectory_execution": {"execution_duration_monitoring": False},
    }


def pilz_cartesian_limits(model: ArmModel) -> Parameters:
    """What the joint limits allow the tool in every direction, at half of all poses.
    The acceleration is half of that, as a blend adds those of two lines."""
    jacobians = Kinematics(model).jacobian(random_joints(model, _POSES))
    if len(model.joint_names) >= 6:
        moving, turning = np.split(_inverse(jacobians), 2, axis=2)
    else:  # too few joints to hold the orientation while moving, or the position while turning
        moving, turning = map(_inverse, np.split(jacobians, 2, axis=1))
    speeds = SPEED_SHARE * model.max_velocity
    acceleration = _typical(moving, _BLEND_SHARE * ACCELERATION_SHARE * model.max_acceleration)
    limits = {
        "max_trans_vel": _typical(moving, speeds),
        "max_trans_acc": acceleration,
        "max_trans_dec": -acceleration,
        "max_rot_vel": _typical(turning, speeds),
    }
    return {"cartesian_limits": limits}


def _inverse(jacobians: Array) -> Array:
    """Leaves out the directions that only rounding gives the arm, as tilting on a SCARA."""
    return np.linalg.pinv(jacobians, rcond=1e-6).astype(float, copy=False)


def _typical(inverse_jacobians: Array, joint_limits: Array) -> float:
    """The median over poses of the tool's rate that takes a joint to its limit, at worst."""
    load = np.median((np.linalg.norm(inverse_jacobians, axis=2) / joint_limits).max(axis=1))
    # Pilz wants a limit even for a motion that the arm does not have, as turning on a gantry.
    return float(f"{1 / load:.2g}") if load > 1e-9 else 1.0


def _limits(**limits: float) -> Parameters:
    keys: Parameters = {}
    for kind, limit in limits.items():
        keys |= {f"has_{kind}_limits": True, f"max_{kind}": float(f"{limit:.4g}")}
    return keys
