"""What a cell costs, how true a dry run is, and whether a long loop grows.

    python benchmarks/cells.py [HOURS]

The loop runs for that many simulated hours; a day if they are not given.
"""

import gc
import sys
import tempfile
import time
from pathlib import Path

import psutil
import trimesh
import yaml

from arm_controller import Arm
from arm_description import BUNDLED_CELLS, load_cell
from arm_motion import Planner
from arm_motion.programs import cell_programs, load_program, parse_program, plan_program

ROUNDS = 7
# It takes a part off the near corner of the pile, and puts it back.
SHUTTLE = """\
tool: cup
points:
  pick: {xyz: [400, 200, 120], rpy: [180, 0, 180]}
  away: {xyz: [400, -200, 250], rpy: [180, 0, 180]}
steps:
  - move_joint: {to: pick, offset: [0, 0, 80]}
  - move_line: {to: pick}
  - set_output: {number: 0, value: on}
  - move_line: {to: pick, offset: [0, 0, 80], blend: 30}
  - move_line: {to: away}
  - move_joint: {to: pick, offset: [0, 0, 80], blend: 30}
  - move_line: {to: pick}
  - set_output: {number: 0, value: off}
  - move_line: {to: pick, offset: [0, 0, 80], blend: 30}
  - move_joint: {to: home}
"""
# Each part comes in on one belt and leaves on another, and no two passes are alike.
ENDLESS = """\
tool: cup
variables: {n: 0}
points:
  pick: {xyz: [400, 300, 150], rpy: [180, 0, 180]}
  drop: {xyz: [400, -200 - n % 997 / 10, 160], rpy: [180, 0, 180]}
steps:
  - while:
      when: on
      steps:
        - move_joint: {to: pick, offset: [0, 0, 80]}
        - wait_input: {signal: part_present}
        - move_line: {to: pick, speed: 100}
        - set_output: {signal: vacuum, value: on}
        - if: {when: holding, then: [set: {n: n + 1}], else: [fail: missed]}
        - move_line: {to: pick, offset: [0, 0, 80], blend: 20}
        - move_joint: {to: drop}
        - set_output: {signal: vacuum, value: off}
        - message: "{n} are done"
        - wait: 10
"""


def yard(folder: Path, parts: int) -> Path:
    """With no parts, the arm and its cup alone. Else 100 obstacles and a machine as well."""
    cell = yaml.safe_load(load_cell("palletising").text)
    cell = {key: cell[key] for key in ("units", "arm", "tools")}
    cell["signals"] = {"vacuum": {"output": 0}}
    if parts:
        machine = trimesh.creation.torus(250, 80, major_sections=400, minor_sections=250)
        machine.export(folder / "machine.stl")
        cell["obstacles"] = {
            f"post_{i}": {"cylinder": [10, 80], "xyz": [250 + 40 * (i % 10), -60 * (i // 10), 40]}
            for i in range(99)
        }
        cell["obstacles"]["table"] = {"box": [1300, 1000, 100], "xyz": [900, 650, 50]}
        cell["obstacles"]["machine"] = {"mesh": "machine.stl", "xyz": [650, -200, 350]}
        cell["obstacles"]["machine"]["rpy"] = [0, 90, 0]
        pile = {"xyz": [400, 200, 110], "grid": [parts // 25, 25, 1], "pitch": [25, 25, 0]}
        cell["parts"] = {"cube": {"box": [20, 20, 20], "mass": 0.1, **pile}}
    (folder / f"{parts}.yaml").write_text(yaml.safe_dump(cell))
    return folder / f"{parts}.yaml"


def crowding(folder: Path) -> None:
    program = parse_program(SHUTTLE)
    arms = {parts: Arm.simulated(yard(folder, parts)) for parts in (0, 100, 1000)}
    costs: dict[int, list[float]] = {parts: [] for parts in arms}
    for _ in range(ROUNDS + 1):
        for parts, arm in arms.items():
            began = time.process_time()
            simulated = arm.run(program).wait().duration
            costs[parts].append((time.process_time() - began) / simulated)
    empty, some, many = (min(each[1:]) for each in costs.values())
    print(f"The empty arm runs at {1 / empty:.0f} times real time, planning included.")
    print(f"  100 obstacles, 100 parts and 200,000 triangles keep {empty / some:.2f} of that")
    print(f"  ten times the parts cost {many / some:.2f} times as much")
    for arm in arms.values():
        arm.close()


def dry_runs() -> None:
    for name in BUNDLED_CELLS:
        program, cell = load_program(cell_programs()[name]), load_cell(name)
        dry = plan_program(program, Planner(cell)).cycle_time
        with Arm.simulated(cell) as arm:
            real = arm.run(program).wait().duration
        print(f"{name}: {real:.2f} s, and {100 * (dry / real - 1):+.2f} % in the dry run")


def long_loop(folder: Path, hours: float) -> None:
    cell = yaml.safe_load(load_cell("palletising").text)
    away = {"from": [400, -150, 100], "to": [400, -600, 100], "speed": 200, "removes": True}
    cell["conveyors"]["outfeed"], cell["obstacles"] = away, {}
    (folder / "line.yaml").write_text(yaml.safe_dump(cell))
    with Arm.simulated(folder / "line.yaml") as arm:
        run, sizes = arm.run(parse_program(ENDLESS), wait=False), []
        for _ in range(4):
            arm.sleep(900 * hours)
            gc.collect()
            sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.1f}")
            if run.done:
                run.wait()
        passes = arm.variables["n"]
    print(f"{passes:.0f} parts in {hours:g} h; MB after each quarter: {', '.join(sizes)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        crowding(Path(name))
        dry_runs()
        long_loop(Path(name), float(sys.argv[1]) if sys.argv[1:] else 24.0)
