"""`arm identify`, on arms whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from arm_analysis.identification import excite, identify
from arm_bringup.cli import application
from arm_controller import Arm, FaultError
from arm_description import ArmError, load_arm, load_cell
from arm_description.dynamics import Dynamics
from arm_description.files.editing.deriving import derive_arm_file
from arm_description.files.sources import bundled_text
from arm_description.truth import true_arm, truth_of
from support.controller import Tape
from support.truths import TrueTape, described, lowest_resonance


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    file = tmp_path_factory.mktemp("identified") / "found.yaml"
    done = CliRunner().invoke(application(), ["identify", "realistic6", "--output", str(file)])
    assert done.exit_code == 0 and "Payload: 1.2" in done.stdout, done.exception
    return load_arm(file)


def test_the_command_writes_a_file_with_the_hidden_payload_friction_and_resonance(found):
    hidden = truth_of(load_arm("realistic6"))
    assert found.max_payload == pytest.approx(3 - 1.2, abs=0.05 * 1.2)
    assert found.friction == pytest.approx(hidden.arm.friction, rel=0.1)
    assert true_arm(found).urdf == hidden.arm.urdf

    poses = np.random.default_rng(1).uniform(found.lower, found.upper, (1000, 6))
    assert found.resonance == pytest.approx(lowest_resonance(found, poses), rel=0.1)
    ours, true = Dynamics(found), Dynamics(hidden.arm)
    errors = [ours.gravity(q) - true.gravity(q) for q in poses]
    assert (np.abs(errors) < 0.01 * found.rated_torque).all()


def test_shaping_then_cuts_the_worst_ringing_ten_times_for_one_period_more(found):
    results = []
    for shaping in (0, found.resonance):
        random, swings, durations = np.random.default_rng(0), [], []
        with Arm.simulated(found) as arm:
            arm.set_feed_forward(shaping=shaping)
            for goal in np.radians(random.uniform([-90, 0, 0, -90, -90, -90], 80, (5, 6))):
                arm.move_joint(goal + np.radians(random.uniform(-10, 10, 6)), 0.5)
                arm.sleep(1.5)
                tape = TrueTape(arm)
                arm.move_joint(goal, profile="parabolic")
                arm.sleep(0.5)
                actual, commanded = tape.tips()
                moving = np.flatnonzero(np.diff(commanded, axis=0).any(axis=1))
                swings.append(np.ptp(actual[moving[-1] + 1 :], axis=0).max())
                durations.append(np.ptp(moving) / 1000)
        results.append((max(swings), np.array(durations)))
    (plain, quick), (shaped, slow) = results
    assert plain > 10 * shaped and 0 < (slow - quick).max() <= 1 / found.resonance + 1e-9


def test_a_stated_resonance_keeps_the_default_loop_from_feeding_the_ringing():
    """The wrist's loop does that, with a heavy load and the arm stretched out."""
    heavy = bundled_text("realistic6").replace("1.2, xyz: [10, -5, 60]", "2.5, xyz: [0, 30, 100]")
    with Arm.simulated(described(heavy, None)) as arm, pytest.raises(FaultError, match="rated"):
        excite(arm)
    with Arm.simulated(described(f"{heavy}resonance: 8.5", None)) as arm:
        assert (excite(arm).torque[-3000:].std(axis=0) < 0.3 * arm.model.rated_torque).all()


def test_after_a_run_with_no_load_unlike_links_do_not_pass_for_a_payload(tmp_path):
    links = "joints: {joint_2: {mass: 1.1}, joint_3: {mass: 0.9}, joint_5: {mass: 1.1}}"
    (tmp_path / "cell.yaml").write_text(
        f"arm: empty.yaml\ntruth: {{payload: {{mass: 1}}, {links}}}"
    )
    with Arm.simulated(empty := described(f"truth: {{{links}}}")) as arm:
        found = identify(empty, excite(arm), empty=True)
    assert found.payload == 0 and found.resonance is None
    (tmp_path / "empty.yaml").write_text(derive_arm_file("industrial6", "empty.yaml", found.keys))
    with Arm.simulated(load_cell(tmp_path / "cell.yaml")) as arm:
        assert identify(arm.model, excite(arm)).payload == pytest.approx(1, rel=0.05)


def test_the_motion_keeps_within_its_span_and_a_poor_record_is_refused():
    with Arm.simulated("simple3") as arm:
        model, tape = arm.model, Tape(arm)
        arm.move_joint(model.home + np.array([1, 0, 0]), 0.2)
        with pytest.raises(ArmError, match="joint_2 hardly moves"):
            identify(model, tape.ticks)
        start = arm.joints
        record = excite(arm, span=0.3)
        assert abs(record.command - start).max() <= 0.3 + 1e-3
        assert arm.joints == pytest.approx(start, abs=1e-3)
    with pytest.raises(ArmError, match="joint_1 reports no torque"):
        identify(model, replace(record, torque=0 * record.torque))


def test_a_payload_that_shows_only_as_inertia_is_not_taken_for_the_rotor():
    table = "dh: {convention: standard, base: {xyz: [0, 0, 200]}, rows: [{a: 300, mass: 1}]}"
    lines = f"units: {{length: mm, angle: deg}}\n{table}\npayload: {{mass: 1}}\n"
    with Arm.simulated(described(lines + "truth: {payload: {mass: 0.5}}", None)) as arm:
        assert identify(arm.model, excite(arm)).payload == pytest.approx(0.5, rel=0.2)
