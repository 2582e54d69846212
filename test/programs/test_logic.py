"""Programs with logic: against their unrolled form, with signals, stepped, and at fault."""

import random

import numpy as np
import pytest
import yaml

from arm_controller import StoppedError
from arm_motion import Planner
from arm_motion.programs import Motion, ProgramError, plan_program
from support.arms import arm as model_of
from support.cells import job, running
from support.controller import Tape, simulated, until

DOORS = """\
signals:
  open_door: {output: 0}
  is_open: {input: 0, follows: open_door, after: 0.5}
  button: {input: 1}
"""
PLACES = [
    (380 + 30 * i, -40 + 50 * j, 380 + 20 * k) for k in (0, 1) for j in (0, 1) for i in (0, 1)
]


@pytest.fixture(scope="module")
def planner():
    return Planner(model_of("industrial6"))


class Writer:
    """Writes random steps, each with a function that unrolls it, given the variables."""

    def __init__(self, seed):
        self.rng, self.routines, self.loops = random.Random(seed), {}, 0

    def block(self, depth, names):
        steps = [self.step(depth, names) for _ in range(self.rng.randint(1, 3))]
        return [text for text, _ in steps], lambda v: [each for _, run in steps for each in run(v)]

    def step(self, depth, names):
        kinds = [self.move, self.move, self.assign, self.action]
        kinds += [self.branch, self.loop, self.each, self.call] * bool(depth)
        return self.rng.choice(kinds)(depth - 1, names)

    def move(self, _, names):
        rng = self.rng
        name, y, kind = (
            rng.choice(names),
            rng.randint(-80, 80),
            rng.choice(["move_line", "move_joint"]),
        )
        keys = {"blend": rng.choice([0, 10, 25]), "speed": rng.choice([60, 100])}
        to = {"xyz": [f"380 + 15 * ({name} % 5)", y, 400], "rpy": [180, 0, 180]}

        def run(v):
            return [
                {
                    kind: {
                        "to": to | {"xyz": [380 + 15 * (v[name] % 5), y, 400 - v["n"] % 30]},
                        **keys,
                    }
                }
            ]

        return {kind: {"to": to, "offset": [0, 0, "-(n % 30)"], **keys}}, run

    def assign(self, _, names):
        name = self.rng.choice(names)
        return {
            "set": {"n": f"(3 * n + {name} + 1) % 101"}
        }, lambda v: v.update(n=(3 * v["n"] + v[name] + 1) % 101) or []

    def action(self, *_):
        if self.rng.random() < 0.5:
            return {"message": "n is {n}"}, lambda _: []
        return {"wait": "n / 1000"}, lambda v: [{"wait": v["n"] / 1000}]

    def branch(self, depth, names):
        (then, first), (other, second) = self.block(depth, names), self.block(depth, names)
        text = {"if": {"when": "n % 2 == 0 or n > 90", "then": then, "else": other}}
        return text, lambda v: (first if v["n"] % 2 == 0 or v["n"] > 90 else second)(v)

    def loop(self, depth, names):
        self.loops += 1
        name, (steps, body) = f"i{self.loops}", self.block(depth, names)
        counted = [{"set": {name: f"{name} + 1"}}, *steps]
        both = [{"set": {name: 0}}, {"while": {"when": f"{name} < 2", "steps": counted}}]
        return {"repeat": {"times": 1, "steps": both}}, lambda v: body(v) + body(v)

    def each(self, depth, names):
        self.loops += 1
        place, index = f"p{self.loops}", f"k{self.loops}"
        steps, body = self.block(depth, [*names, index])
        leave = {"if": {"when": f"{index} > 4", "then": [{"leave": "loop"}]}}
        inside = [leave, {"move_line": {"to": place, "blend": 10}}, *steps]

        def run(v):
            flat = []
            for v[index], xyz in enumerate(PLACES[:5]):
                flat += [{"move_line": {"to": {"xyz": list(xyz)}, "blend": 10}}, *body(v)]
            return flat

        return {"for_each": {"name": place, "index": index, "in": "grid", "steps": inside}}, run

    def call(self, depth, names):
        self.loops += 1
        name, given = f"r{self.loops}", self.rng.choice(names)
        steps, body = self.block(depth, ["n", "a"])
        self.routines[name] = {"takes": ["a"], "steps": steps}

        def run(v):
            own = v | {"a": v[given] + 2}
            flat = body(own)
            v["n"] = own["n"]
            return flat

        return {"call": {"routine": name, "with": {"a": f"{given} + 2"}}}, run


@pytest.mark.parametrize("seed", range(25))
def test_logic_gives_the_motion_of_its_unrolled_form(planner, seed):
    writer = Writer(seed)
    blocks = [writer.block(2, ["n"]) for _ in range(2)]
    file = {
        "variables": {"n": seed} | {f"i{i + 1}": 0 for i in range(writer.loops)},
        "patterns": {"grid": {"grid": [2, 2, 2], "pitch": [30, 50, 20], "xyz": list(PLACES[0])}},
        "routines": writer.routines,
        "steps": blocks[0][0] + blocks[1][0],
    }
    variables = {"n": seed}
    flat = {"steps": blocks[0][1](variables) + blocks[1][1](variables)}
    plans = [plan_program(job(yaml.safe_dump(each)), planner) for each in (file, flat)]
    motions = [[item for item in each.items if isinstance(item, Motion)] for each in plans]
    assert plans[0].cycle_time == pytest.approx(plans[1].cycle_time)
    for mine, theirs in zip(*motions, strict=True):
        times = np.arange(0, theirs.duration + 0.01, 0.004)
        assert mine.trajectory.sample(times)[0] == pytest.approx(
            theirs.trajectory.sample(times)[0], abs=1e-7
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "steps:\n- wait: cuont + 1",
            r":3: step 1 \(wait\): unknown name 'cuont'; did you mean 'count'",
        ),
        ("steps:\n- wait: cuont", r":3: step 1, wait: expected a number.* did you mean 'count'"),
        ("steps:\n- set: {total: 1}", ":3: .* no variable 'total'"),
        ("steps:\n- set: {count: on}", ":3: .* count is a number, and cannot become on or off"),
        (
            "steps:\n- if: {when: count, then: []}",
            ":3: .* count must be on or off, and is a number",
        ),
        ("steps:\n- if: {when: count = 1}", ":3: .* compare with =="),
        ("steps:\n- wait: 1\n- wait: 1 / count", r":4: step 2 \(wait\): .* divides by zero"),
        ("steps:\n- wait: count - 1", ":3: .* must be greater than or equal to 0, and comes to -1"),
        ("steps:\n- move_joint: {to: home, speed: count + 200}", ":3: .* speed must be .* 100"),
        ("steps:\n- repeat: {times: count + 0.5}", ":3: .* times .* comes to 0.5"),
        ("steps:\n- move_line: {to: count}", ":3: .* count must be a place"),
        ("steps:\n- call: {routine: put}", ":3: .* no routine 'put'"),
        ("steps:\n- for_each: {name: p, in: rows}", ":3: .* no pattern 'rows'"),
        ("steps:\n- for_each: {name: count, in: [1]}", ":3: .* 'count' is taken"),
        ("steps:\n- leave: loop", ":3: .* in no loop"),
        ("steps:\n- set_output: {signal: glue, value: on}", ":3: .* no signal 'glue'"),
        ("steps:\n- message: '{count.real}'", ":3: .* more than arithmetic"),
        ("steps:\n- if: {when: on, else: [wait: soon]}", ":3: step 1.else.1, wait: expected a"),
        (
            "routines:\n  r: {takes: [a], steps: []}\nsteps: [call: {routine: r}]",
            ":4: .* r takes 'a'",
        ),
        ("routines:\n  r: {steps: [wiat: 1]}", ":3: step r.1, wiat: unknown key"),
        (
            "routines:\n  r: {steps: [call: {routine: r}]}\nsteps: [call: {routine: r}]",
            r":3: step r.1 \(call\): .* deep",
        ),
        (
            "steps:\n- while: {when: on, steps: [set: {count: count + 1}]}",
            ":3: .* never waited or moved",
        ),
        ("steps:\n- while: {when: not holding, steps: [wait: 0]}", ":3: .* never waited or moved"),
        (
            "steps:\n- while: {when: on, steps: [move_joint: {to: home}]}",
            ":3: .* never waited or moved",
        ),
        (
            "patterns:\n  big: {grid: [999, 999, 999], pitch: [1, 1, 1]}\n"
            "steps: [for_each: {name: p, in: big}]",
            ":4: .* limit of 100,000",
        ),
        ("points:\n  p: {xyz: [p.x, 0, 0]}\nsteps: [move_line: {to: p}]", ":4: .* (itself|finite)"),
        ("steps:\n- fail: no room for {count + 1}", ":3: .* no room for 1$"),
    ],
)
def test_a_mistake_is_refused_with_its_line(planner, text, words):
    with pytest.raises(ProgramError, match="^job.yaml" + words):
        plan_program(job("variables: {count: 0}\n" + text), planner)


def test_signals_decide_when_the_arm_comes_to_them(tmp_path):
    program = job("""\
variables: {tries: 0, pressed: off}
steps:
  - wait_input: {signal: is_open, timeout: 0.2, on_timeout: [
      set: {tries: 1}, set_output: {signal: open_door, value: on}]}
  - while: {when: not is_open, steps: [wait: 0.1, set: {tries: tries + 1}]}
  - wait: 1
  - if: {when: button, then: [set: {pressed: on}], else: [message: nobody]}
  - message: "{tries} tries, and {pressed}"
""")
    with running(tmp_path, DOORS) as arm:
        dry = plan_program(program, Planner(arm.cell.state.cell))
        assert [step.number for step in dry.never_entered] == ["4.1"]
        tape, run = Tape(arm), arm.run(program, wait=False)
        until(arm, lambda: arm.status.activity.step == "3")
        assert arm.variables == {"tries": 6, "pressed": False}
        arm.cell.force("button", True)
        assert run.wait().duration == pytest.approx(dry.cycle_time, rel=0.01)
        assert tape.events("message") == ["6 tries, and on"] and arm.variables["pressed"] is True


def test_an_error_in_a_run_leaves_the_arm_at_rest_on_its_path(tmp_path):
    program = job("""\
variables: {parts: 1}
steps:
  - move_line: {to: {xyz: [0, 50, 0]}, relative: frame, blend: 20}
  - if: {when: not button, then: [set: {parts: 0}]}
  - move_line: {to: {xyz: [10 / parts, 0, 0]}, relative: frame}
""")
    with running(tmp_path, DOORS) as arm:
        start = arm.pose[:3, 3]
        with pytest.raises(ProgramError, match=r":5: step 3 .* divides by zero"):
            arm.run(program)
        arm.sleep(0.2)
        assert arm.status.state == "ready" and arm.pose[:3, 3] - start == pytest.approx(
            [0, 0.05, 0], abs=1e-4
        )


COUNTING = """\
variables: {count: 0}
routines:
  hop: {takes: [far], steps: [move_line: {to: {xyz: [0, far, 0]}, relative: frame, blend: 5}]}
steps:
  - while:
      when: count < LIMIT
      steps: [set: {count: count + 1}, call: {routine: hop, with: {far: 20}}]
  - wait: 0.1
"""


def test_stepping_stops_at_logic_too_and_running_on_blends_again():
    with simulated() as arm:
        run, seen = arm.run(job(COUNTING.replace("LIMIT", "4")), single_step=True, wait=False), []
        for _ in range(4):
            until(arm, lambda: arm.status.state == "paused")
            seen.append((arm.status.activity.step, arm.variables))
            arm.resume()
        assert seen == [
            ("1.1", {"count": 0}),
            ("1.2", {"count": 1}),
            ("hop.1", {"count": 1, "far": 20}),
            ("1", {"count": 1}),
        ]
        tape = Tape(arm)
        arm.run_on()
        run.wait()
        along = arm.kinematics.fk(tape.ticks.command)[:, 1, 3]
        assert np.diff(along)[(along[1:] > 0.03) & (along[1:] < 0.07)].min() > 1e-4
        assert along[-1] == pytest.approx(0.08)


def test_a_run_from_inside_a_routine_has_the_variables_of_its_first_pass():
    with simulated() as arm:
        arm.run(job(COUNTING.replace("LIMIT", "3")), first_step="hop.1")
        assert arm.variables == {"count": 3} and arm.pose[1, 3] == pytest.approx(0.06, abs=1e-4)


def test_a_loop_with_no_end_is_checked_for_a_while_and_runs_until_it_is_stopped(planner):
    text = "variables: {n: 0}\nsteps: [while: {when: on, steps: [wait: 0.05, set: {n: n + 1}]}]"
    dry = plan_program(job(text), planner, longest=30)
    assert not dry.ended and 30 <= dry.cycle_time < 45 and "still in a loop" in dry.not_checked
    with simulated() as arm:
        run = arm.run(job(text), wait=False)
        arm.sleep(25.02)
        assert arm.variables["n"] == 500
        arm.stop()
        with pytest.raises(StoppedError):
            run.wait()


LAMP = """\
  - if: {when: button, then: [set_output: {number: 9, value: on}],
      else: [set_output: {number: 9, value: off}]}
  - wait: 0.1
"""


def test_a_signal_decides_anew_in_each_cycle(tmp_path):
    with running(tmp_path, DOORS) as arm:
        arm.run(job("steps:\n" + LAMP), cycles=0, wait=False)
        for pressed in (True, False, True, False):
            arm.cell.force("button", pressed)
            arm.sleep(0.4)
            assert arm.status.outputs[9] == pressed


def test_a_signal_decides_after_a_pause_and_after_the_way_to_a_first_step(tmp_path):
    with running(tmp_path, DOORS) as arm:
        run = arm.run(job("steps:\n  - wait_input: {number: 5}\n" + LAMP), wait=False)
        arm.pause()
        arm.inject("input", 5)
        arm.sleep(0.1)
        arm.cell.force("button", True)
        arm.resume()
        run.wait()
        assert arm.status.outputs[9]
        away = "steps:\n  - move_line: {to: {xyz: [0, 50, 0]}, relative: frame}\n"
        run = arm.run(job(away + LAMP), first_step=2, wait=False)
        arm.cell.force("button", False)
        run.wait()
        assert not arm.status.outputs[9]
