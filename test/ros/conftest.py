import pytest

from arm_controller import Arm
from support.controller import tidy


@pytest.fixture(scope="module")
def namespace():
    """That of a running controller node."""
    from support.ros import new_namespace, start_node  # ROS is set up after this file is read

    namespace = new_namespace()
    with start_node("arm_controller.ros.node", namespace) as node:
        yield namespace
    assert node.returncode == 0 and "Traceback" not in node.output


@pytest.fixture(scope="module")
def connected(namespace):
    with Arm.connect(namespace, timeout=30) as arm:
        yield arm


@pytest.fixture
def arm(connected):
    return tidy(connected)


@pytest.fixture(scope="module")
def client(namespace):
    from support.ros import Client

    with Client(namespace) as client:
        yield client
