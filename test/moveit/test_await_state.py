"""What holds RViz back until its planning panel can read where the arm is."""

from sensor_msgs.msg import JointState

from support.processes import Process
from support.ros import Client, new_namespace, node_command


def test_it_ends_well_at_the_first_joint_state_and_not_before():
    namespace = new_namespace()
    with (
        Process(node_command("arm_bringup.ros.await_state", namespace)) as waiter,
        Client(namespace) as client,
    ):
        states = client.publisher(JointState, "joint_states")
        assert waiter.poll() is None
        client.create_timer(0.01, lambda: states.publish(JointState()))
        client.spin_until(lambda: waiter.poll() is not None)
    assert waiter.returncode == 0
