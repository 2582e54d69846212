"""What it costs to read, plan and check a program, and to answer a jog command.

Times are of this thread. Every step of a program is written out and goes somewhere new, so no plan
is shared.
"""

import time

import numpy as np
from rich.console import Console
from rich.table import Table

from arm_description import load_arm
from arm_motion import Planner
from arm_motion.jog import Jogger, JointJog, ToolJog
from arm_motion.programs import parse_program, plan_program

HEAD = """\
format: 1
arm: industrial6
obstacles: {table: {box: [600, 800, 20], xyz: [550, 0, 100]}}
steps:
"""
LAP = """\
  - move_joint: {{to: {{xyz: [{x}, -100, 400], rpy: [180, 0, 180]}}, speed: 50, blend: 10}}
  - move_line: {{to: {{xyz: [{x}, -100, 320]}}, speed: 250}}
  - move_line: {{to: {{xyz: [{x}, 0, 320]}}, speed: 250, blend: 10}}
  - move_arc: {{via: {{xyz: [470, 50, 320]}}, to: {{xyz: [{x}, 100, 320]}}, speed: 250, blend: 10}}
  - move_line: {{to: {{xyz: [{x}, 100, 400]}}, speed: 250}}
"""
COMMAND_PERIOD = 0.012  # s: three setpoints


def program_cost(planner: Planner, steps: int) -> tuple[float, float]:
    """The time from a program's text to its playback, and that playback's duration."""
    places = np.random.default_rng(0).uniform(380, 420, steps // 5).round(3)
    text = HEAD + "".join(LAP.format(x=x) for x in places)
    started = time.thread_time()
    playback = plan_program(parse_program(text), planner)
    return time.thread_time() - started, playback.duration


def jog_for(planner: Planner, there: JointJog | ToolJog, back: JointJog | ToolJog) -> tuple:
    """A minute of jogging to and fro: the cost of each command, and the joints after each."""
    jogger, jog = Jogger(planner), None
    jogger.warm_up()
    state = planner.model.home, np.zeros(6)
    costs, path = [], [state[0]]
    for now in np.arange(0, 60, COMMAND_PERIOD):
        started = time.thread_time()
        jog = jogger.plan(back if (now + 0.5) % 2 > 1 else there, state, jog, COMMAND_PERIOD)
        costs.append(time.thread_time() - started)
        (position,), (velocity,) = jog.sample(np.array([COMMAND_PERIOD]))
        state = position, velocity
        path.append(position)
    return np.array(costs), np.array(path)


def main() -> None:
    """Print the table."""
    planner = Planner(load_arm("industrial6"))
    planner.warm_up()
    program_cost(planner, 10)
    table = Table("industrial6 over a table", "Measured", "Target")

    short, duration = min(program_cost(planner, 1000) for _ in range(3))
    share = f"{100 * short / duration:.2f} % ({short:.2f} s of {duration:.0f} s)"
    table.add_row("1,000 steps / their duration", share, "under 1 %")
    long, _ = program_cost(planner, 10_000)
    table.add_row("10,000 steps / 1,000 steps", f"{long / short:.1f}", "about 10")

    planner = planner.with_obstacles(parse_program(HEAD).obstacles(planner))
    jogs = {
        "Joint jog, 30 deg/s": [JointJog({"joint_1": sign * np.pi / 6}) for sign in (1, -1)],
        "Line jog, 250 mm/s": [ToolJog((0, sign * 0.25, 0)) for sign in (1, -1)],
        "Turning jog, 30 deg/s": [ToolJog(angular=(sign * np.pi / 6, 0, 0)) for sign in (1, -1)],
    }
    for name, (there, back) in jogs.items():
        costs, path = jog_for(planner, there, back)
        median, worst = 1000 * np.percentile(costs, [50, 99])
        table.add_row(f"{name}: a command", f"{median:.2f} ms; 99 %: {worst:.2f} ms", "1 to 2 ms")
    points = planner.kinematics.fk(path)[:, :3, 3]
    drift = 1000 * np.linalg.norm(points - points[0], axis=1).max()
    table.add_row("Tool point in that minute of turning", f"{drift:.1e} mm", "under 0.01 mm")
    Console().print(table)


if __name__ == "__main__":
    main()
