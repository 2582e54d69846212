"""How far the arm travels after a stop, while the largest legal goal arrives and while none does.

Run it with `make bench`, or: arm exec python benchmarks/stopping.py [TRIALS]

The hardware is the fake plant behind a driver's limits: it never waits for the host.
"""

import multiprocessing
import sys
import time
from multiprocessing.connection import Connection

import numpy as np
import rclpy
from control_msgs.action import FollowJointTrajectory
from live import NAMESPACE, arm_up, unwaiting_hardware
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions
from trajectory_msgs.msg import JointTrajectoryPoint

from arm_controller import Arm, FaultError, Telemetry
from arm_controller.ipc.following.goal import MAX_DURATION, MAX_POINTS
from arm_description import load_arm
from arm_description.files.documents import MAX_BYTES
from arm_description.ros import duration_message
from arm_interfaces.action import RunProgram

SPEED = 0.2  # of joint 1's limit, at which its range lasts 8 s
END = 2.9  # rad
LOADS = ("idle", "program", "trajectory")
ESTOP = "the emergency stop was pressed"


def largest_program() -> RunProgram.Goal:
    step = "  - move_joint: {to: {joints: [%d.0000, 0.0000, 0.0000, 0.0000, -90.0000, 0.0000]}}\n"
    head = "format: 1\nunits: {length: mm, angle: deg}\nsteps:\n"
    steps = (step % (i % 2) for i in range((MAX_BYTES - len(head)) // len(step % 0)))
    return RunProgram.Goal(text=head + "".join(steps))


def largest_trajectory() -> FollowJointTrajectory.Goal:
    """It joins the arm wherever that is."""
    model, goal, still = load_arm("industrial6"), FollowJointTrajectory.Goal(), [0.0] * 6
    goal.trajectory.joint_names = model.joint_names
    goal.trajectory.points = [
        JointTrajectoryPoint(
            time_from_start=duration_message(at),
            positions=model.home.tolist(),
            velocities=still,
            accelerations=still,
        )
        for at in np.linspace(10.0, MAX_DURATION - 10.0, MAX_POINTS)
    ]
    return goal


def other_client(pipe: Connection) -> None:
    """Sends each goal that is named. It says when that has left, and when it is answered."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("other", namespace=NAMESPACE)
    goals = {
        "program": (RunProgram, "run_program", largest_program()),
        "trajectory": (FollowJointTrajectory, "follow_joint_trajectory", largest_trajectory()),
    }
    clients = {
        load: ActionClient(node, kind, f"arm_controller/{name}")
        for load, (kind, name, _) in goals.items()
    }
    pipe.send(all(client.wait_for_server(60.0) for client in clients.values()))
    while load := pipe.recv():
        answer = clients[load].send_goal_async(goals[load][2])
        pipe.send("sent")
        rclpy.spin_until_future_complete(node, answer)
        pipe.send(answer.result().accepted)


class Trials:
    def __init__(self, arm: Arm, other: Connection) -> None:
        self.arm, self.other = arm, other
        self.batches: list[Telemetry] = []
        self.faults: list[str] = []
        arm.watch(self.batches.append)

    def unasked_fault(self) -> str | None:
        fault = self.arm.status.fault
        return fault.message if fault and fault.message != ESTOP else None

    def set_off(self) -> None:
        """From one end of joint 1's range towards the other, until it is at speed."""
        arm, first = self.arm, np.eye(6)[0]
        arm.stop()
        if fault := self.unasked_fault():
            self.faults.append(fault)
        arm.reset()
        try:
            arm.enable()
            arm.move_joint(arm.model.home - END * first)
            arm.move_joint(arm.model.home + END * first, SPEED, wait=False)
        except FaultError:
            return self.set_off()
        return time.sleep(0.4)

    def travel(self, order: str, load: str, delay: float) -> float:
        """Degrees from the call until rest, if it is made `delay` s after the goal has left."""
        self.set_off()
        self.batches.clear()
        # The DSP's clock against ours, from the quickest of some readings.
        offset = max(self.arm.status.time - time.monotonic() for _ in range(100))
        if load != "idle":
            self.other.send(load)
            self.other.recv()
        time.sleep(delay)
        called = time.monotonic() + offset
        getattr(self.arm, order)()
        if load != "idle":
            self.other.recv()
        time.sleep(0.3)
        if self.unasked_fault():  # which may have stopped the arm before the call did
            return self.travel(order, load, delay)
        ticks = Telemetry.join(list(self.batches))
        positions = ticks.position[:, 0]
        return float(np.degrees(positions.max() - np.interp(called, ticks.time, positions)))

    def follow_and_run(self) -> None:
        """Let each goal go through to its start."""
        for load in LOADS[1:]:
            self.set_off()
            self.arm.stop()
            self.other.send(load)
            self.other.recv()
            assert self.other.recv()
            while self.arm.status.state == "moving" and not self.arm.status.command_velocity.any():
                time.sleep(0.1)
            time.sleep(3.0)
            if load == "trajectory":  # and once more, in place of itself
                self.other.send(load)
                self.other.recv()
                assert self.other.recv()
                time.sleep(3.0)
            print(f"The largest {load} has begun: the arm is {self.arm.status.state}.")
        self.set_off()


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 6
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    with unwaiting_hardware() as options, arm_up(*options, "--no-pendant"):
        other = context.Process(target=other_client, args=[far_end], daemon=True)
        other.start()
        assert pipe.recv()
        with Arm.connect(NAMESPACE) as arm:
            trials = Trials(arm, pipe)
            for order in ("estop", "stop"):
                delays = np.linspace(0.0, 1.0, count) ** 2 * 2.0
                travels = {load: [trials.travel(order, load, d) for d in delays] for load in LOADS}
                idle = np.median(travels["idle"])
                print(f"After {order} the idle arm travels {idle:.2f}°, at the median of {count}.")
                for load in LOADS:
                    worst = max(travels[load])
                    print(
                        f"  {load}: at worst {worst:.2f}°, {worst / idle:.2f} times. Target: 1.5."
                    )
            trials.follow_and_run()
            print(f"Faults: {'; '.join(trials.faults) or 'none'}. Target: none.")
        pipe.send(None)


if __name__ == "__main__":
    main()
