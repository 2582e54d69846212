"""`arm up`: the nodes that `arm.launch.py` runs, with a state publisher of our own."""

import hashlib
import os
import shutil
import socket
import sys
from pathlib import Path

from arm_bringup.environment import ros_environment
from arm_bringup.supervisor import NodeSpec, Parameters, supervise
from arm_description.errors import ArmError

__all__ = ["bring_up"]

_EXAMPLE = Path("examples/01_move_to_pose.py")


def bring_up(
    namespace: str, arm: Parameters, control: Parameters, pendant: Parameters | None
) -> None:
    """Run until Ctrl-C. The nodes get the parameters `arm`, and the controller also `control`."""
    env = ros_environment()
    nodes = [
        NodeSpec("arm_controller", "arm_bringup.ros.controller", namespace, arm | control),
        NodeSpec("arm_kinematics", "arm_kinematics.ros.node", namespace, arm),
        NodeSpec("robot_state_publisher", "arm_bringup.ros.state_publisher", namespace, arm),
    ]
    if pendant is not None:
        nodes.append(NodeSpec("arm_pendant", "arm_pendant.ros.node", namespace, pendant))
    domain = env.get("ROS_DOMAIN_ID") or "0"
    with _claim(domain, namespace):
        print(f"Starting {arm['arm']}...", flush=True)
        discovery = env["ROS_AUTOMATIC_DISCOVERY_RANGE"]
        greeting = _greeting(str(arm["arm"]), domain, namespace, discovery)
        supervise(nodes, env, lambda: print(greeting, flush=True))
    print("Stopped.")


def _claim(domain: str, namespace: str) -> socket.socket:
    """Two arms under one name would both obey every goal. The claim ends with this process."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind("\0arm-up-" + hashlib.sha256(f"{domain} {namespace}".encode()).hexdigest())
    except OSError as error:
        claim.close()
        raise ArmError(
            f"an arm is already up in namespace {namespace} of ROS domain {domain}. "
            "Stop it, or give this one its own --namespace and --prefix"
        ) from error
    return claim


def _greeting(arm: str, domain: str, namespace: str, discovery: str) -> str:
    # `make run` activates no venv, so `arm` may not be on the user's path.
    command = "arm" if shutil.which("arm") else os.path.relpath(Path(sys.prefix, "bin", "arm"))
    script = _EXAMPLE if _EXAMPLE.exists() else "YOUR_SCRIPT.py"
    remap = "" if namespace == "/" else f" --ros-args -r __ns:={namespace}"
    seen = "this machine only" if discovery == "LOCALHOST" else f"discovery range {discovery}"
    inside = namespace.rstrip("/")
    return f"""\
{arm} is up on ROS 2 (domain {domain}, {seen}).
  topic     {inside}/joint_states
  action    {inside}/arm_controller/follow_joint_trajectory
  services  {inside}/arm_kinematics/compute_fk, compute_ik, solve_ik, jacobian
In another terminal, try:
  {command} exec python {script}{remap}
Ctrl-C stops the arm."""
