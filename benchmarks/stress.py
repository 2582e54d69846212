"""Several clients at once throw goals, cancels, jogs and nonsense at `arm up`.

    arm exec python benchmarks/stress.py [MINUTES]

It fails if a request gets no answer, if the arm faults, or if a recorded run lost a sample.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from control_msgs.action import FollowJointTrajectory
from live import NAMESPACE, arm_up
from rclpy.action import ActionClient
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from arm_analysis import RunDatabase
from arm_controller import Arm, FaultError
from arm_description import ArmError, load_arm
from arm_description.ros import duration_message
from arm_motion import JointJog, ToolJog
from arm_motion.programs import example_programs

MODEL = load_arm("industrial6")
PATIENCE = 60.0  # s for any answer


def script(seed: int, end: float) -> Counter[str]:
    """A user of `Arm`."""
    rng, ends = np.random.default_rng(seed), Counter[str]()
    with Arm.connect(NAMESPACE, timeout=PATIENCE) as arm:
        requests: list[Callable[[], Any]] = [
            lambda: arm.move_joint(MODEL.home + rng.uniform(-0.4, 0.4, 6), wait=False),
            lambda: arm.move_line(
                arm.kinematics.fk(MODEL.home + rng.normal(0, 0.1, 6)), wait=False
            ),
            lambda: arm.run(example_programs()["circle"], approach=False, wait=False),
            lambda: arm.jog(JointJog(rng.uniform(-0.5, 0.5, 6))),
            lambda: arm.jog(ToolJog(rng.uniform(-0.1, 0.1, 3))),
            lambda: arm.grip(rng.uniform(0, 0.03), wait=False),
            lambda: arm.move_joint(rng.choice([np.nan, 9.0], rng.integers(5, 8)), wait=False),
            lambda: arm.set_override(rng.choice([0.5, 1.0, 1.0, 7.0])),
            lambda: (arm.pause(), arm.resume())[0],
        ]
        while time.monotonic() < end:
            try:
                if job := requests[number := rng.integers(len(requests))]():
                    if rng.random() < 0.4:
                        time.sleep(rng.uniform(0, 0.5))
                        job.cancel()
                    job.wait(PATIENCE)
                ends["done"] += 1
            except TimeoutError:
                raise TimeoutError(f"request {number} got no answer: {arm.status}") from None
            except FaultError:
                raise
            except ArmError as error:
                ends[type(error).__name__] += 1
            time.sleep(rng.uniform(0, 0.4))
    return ends


def trajectories(seed: int, end: float) -> Counter[str]:
    """A plain rclpy client, whose goals preempt each other."""
    rng, ends = np.random.default_rng(seed), Counter[str]()
    node = rclpy.create_node("stress", namespace=NAMESPACE)
    client = ActionClient(node, FollowJointTrajectory, "arm_controller/follow_joint_trajectory")
    client.wait_for_server(PATIENCE)

    def answer(future: Any) -> Any:
        rclpy.spin_until_future_complete(node, future, timeout_sec=PATIENCE)
        if not future.done():
            raise TimeoutError("a trajectory goal got no answer")
        return future.result()

    while time.monotonic() < end:
        handles = []
        for _ in range(rng.integers(1, 4)):
            positions = (MODEL.home + rng.uniform(-0.3, 0.3, 6))[: rng.choice([6, 6, 6, 4])]
            point = JointTrajectoryPoint(positions=positions.tolist())
            point.time_from_start = duration_message(rng.choice([0.0, 1.0, 1.0, 1.5]))
            path = JointTrajectory(joint_names=MODEL.joint_names, points=[point])
            handles.append(
                answer(client.send_goal_async(FollowJointTrajectory.Goal(trajectory=path)))
            )
            time.sleep(rng.uniform(0, 0.4))
        for handle in handles:
            if handle.accepted and rng.random() < 0.3:
                answer(handle.cancel_goal_async())
            status = handle.accepted and answer(handle.get_result_async()).status
            ends[{0: "rejected", 4: "succeeded", 5: "cancelled", 6: "aborted"}[status]] += 1
        time.sleep(rng.uniform(0, 1.5))
    return ends


def main(minutes: float) -> None:
    rclpy.init()
    with arm_up() as stack, ThreadPoolExecutor(3) as pool:
        with Arm.connect(NAMESPACE, timeout=PATIENCE) as arm:
            arm.run(example_programs()["circle"])  # on a first start, this waits for the compiler
        end, sizes = time.monotonic() + 60 * minutes, []
        users = (script, script, trajectories)
        clients = [pool.submit(user, seed, end) for seed, user in enumerate(users)]
        for _ in range(6):
            for client in wait(clients, 10 * minutes, FIRST_EXCEPTION).done:
                if error := client.exception():
                    print(f"FAILED: {error!r}", flush=True)
                    raise error
            sizes.append(f"{sum(each.memory_info().rss for each in stack.processes) / 1e6:.0f}")
        ends = sum((client.result() for client in clients), Counter[str]())
        with (
            Arm.connect(NAMESPACE) as arm,
            RunDatabase(Path(stack.data, "arm-stack/runs.db")) as db,
        ):
            fault, runs = arm.status.fault, db.runs()
    lost, recorded = sum(run.lost for run in runs), sum(run.duration for run in runs)
    print(f"In {minutes:g} min, {ends.total()} requests were answered: {dict(ends)}")
    print(f"{len(runs)} runs, of {recorded / 60:.1f} min, lost {lost} samples")
    print("Resident memory at each sixth, MB:", *sizes)
    if fault or lost:
        sys.exit(f"FAILED: {fault or 'samples were lost'}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1.0)
