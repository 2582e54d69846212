"""The recorder and the run database, on real files."""

import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arm_analysis import DatabaseError, Recorder, RunDatabase, render_report
from arm_analysis.runs import chunks, recorder
from arm_controller import FaultError, Telemetry
from arm_motion import JointJog
from support.controller import Tape, host_of, simulated
from support.processes import ROOT, Process, wait_until

AWAY = np.radians([30, 20, 10, 0, -60, 40])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs.db"


@pytest.fixture
def arm():
    with simulated() as arm:
        yield arm


def whole(database, run):
    return Telemetry.join(list(database.ticks(run)))


def test_every_tick_of_a_move_comes_back_with_the_arm_and_its_gains(arm, path):
    arm.set_loop("pid", {"kp": 41})
    tape = Tape(arm)
    with Recorder(arm, path):
        arm.move_joint(AWAY, duration=1.3)
        arm.jog(JointJog(np.eye(6)[0] * 0.1, 0.01)).wait()
    with RunDatabase(path) as database:
        (run,) = database.runs()
        stored = whole(database, run)
        assert database.gains(run)["kp"].tolist() == [41] * 6
        assert database.model(run).urdf == arm.model.urdf
    assert (run.title, run.loop, run.outcome, run.lost) == ("move", "pid", "done", 0)
    assert len(stored) >= 1300 and np.diff(stored.time) == pytest.approx(0.001)
    seen = tape.ticks.rows(0, len(stored))
    for signal_name, tolerance in {"command": 1e-7, "position": 1e-7, "torque": 0.02}.items():
        assert abs(getattr(stored, signal_name) - getattr(seen, signal_name)).max() < tolerance


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(1, 7), st.floats(1e-9, 1e6), st.integers(0, 999))
def test_a_chunk_is_exact_to_half_a_unit(count, joints, size, seed):
    rng = np.random.default_rng(seed)
    signals = size * rng.normal(size=(5, count, joints))
    ticks = Telemetry(np.arange(count) / 1000, *signals, size * rng.normal(size=count))
    back = chunks.decode(chunks.encode(ticks, np.full(2 + 5 * joints, 1e-6)))
    for name in ("time", "gripper", *chunks.SIGNALS):
        assert abs(getattr(back, name) - getattr(ticks, name)).max() <= 0.501e-6


def test_a_fault_is_the_outcome_and_an_event(arm, path):
    with Recorder(arm, path):
        job = arm.move_joint(AWAY, 0.2, wait=False)
        arm.sleep(0.2)
        arm.inject("encoder_loss", "joint_2")
        with pytest.raises(FaultError):
            job.wait()
        arm.sleep(0.3)
    with RunDatabase(path) as database:
        run = database.find("last")
        assert "encoder of joint_2" in run.outcome
        assert "fault" in [event.kind for event in database.events(run)]


def test_lost_samples_are_counted(arm, path):
    with Recorder(arm, path):
        job = arm.move_joint(AWAY, duration=1, wait=False)
        arm.sleep(0.3)
        runner = host_of(arm).runner
        for _ in range(7):
            runner.dsp.tick()
            ring = runner.ram.telemetry
            ring.frames["crc"][(ring.head - 1) % len(ring.frames)] ^= 1
        job.wait()
    with RunDatabase(path) as database:
        run = database.find("last")
        assert run.lost == 7 and run.ticks + 7 == round(1000 * run.duration)


def test_lockstep_waits_for_a_slow_disk(arm, path, monkeypatch):
    append = RunDatabase.append
    monkeypatch.setattr(RunDatabase, "append", lambda *given: time.sleep(0.1) or append(*given))
    monkeypatch.setattr(recorder, "_BACKLOG", 1)
    with Recorder(arm, path):
        arm.move_joint(AWAY, duration=4)
    with RunDatabase(path) as database:
        run = database.find("last")
        assert run.lost == 0 and run.ticks == round(1000 * run.duration) >= 4000


def test_the_oldest_unnamed_runs_make_room_and_it_says_so(arm, path, caplog):
    with Recorder(arm, path, name="keep me", max_bytes=200_000):
        for lap in range(12):
            arm.move_joint(AWAY if lap % 2 == 0 else arm.model.home, duration=1)
    with RunDatabase(path) as database:
        numbers = [run.id for run in database.runs()]
        assert database.find("keep me").id == 1 and database.size < 230_000
    assert numbers == [*range(12, numbers[-2] - 1, -1), 1] and 2 not in numbers
    assert "oldest unnamed runs were dropped: 2" in caplog.text


@pytest.mark.parametrize("trouble", ["unwritable", "full"])
def test_a_bad_disk_is_a_warning_and_the_motion_is_the_same(path, trouble, caplog, monkeypatch):
    if trouble == "unwritable":
        path.touch()
        path = path / "runs.db"
    else:
        connect = sqlite3.connect

        def cramped(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.execute("PRAGMA max_page_count = 16")
            return connection

        monkeypatch.setattr(sqlite3, "connect", cramped)
    with simulated() as plain, simulated() as arm, Recorder(arm, path):
        tapes = Tape(plain), Tape(arm)
        for each in (plain, arm):
            each.move_joint(AWAY, duration=4)
    assert (tapes[0].ticks.position == tapes[1].ticks.position).all()
    assert "not being recorded" in caplog.text and ("full" in caplog.text) == (trouble == "full")


RECORDING = """
import sys, time
from arm_analysis import Recorder
from arm_controller import Arm
with Arm.simulated("simple3", realtime=True) as arm, Recorder(arm, sys.argv[1]):
    arm.move_joint([2, 1, 1], duration=100, wait=False)
    while True:
        time.sleep(0.02)
        print(100 * arm.status.activity.progress, flush=True)
"""


def test_a_run_is_reported_while_it_is_recorded_and_survives_sigkill(path):
    with Process([sys.executable, "-c", RECORDING, path]) as process:

        def played():
            return float([0, *process.output.split("\n")[:-1]][-1])

        wait_until(lambda: played() > 1.5, 180)
        with RunDatabase(path) as database:
            run = wait_until(database.runs)[0]
            assert "unfinished" in render_report(database, [run])
        wait_until(lambda: played() > 2.5)
        process.finish(signal.SIGKILL)
    with RunDatabase(path) as database:
        moved = np.count_nonzero(whole(database, database.find(1)).command_velocity[:, 0]) / 1000
    assert played() - 1 <= moved


def test_format_1_still_opens_whole(path):
    shutil.copy(ROOT / "test/data/runs-format-1.db", path)
    with RunDatabase(path) as database:
        faulted, first = database.runs()
        ticks = whole(database, first)
        assert (first.name, first.loop, first.outcome) == ("first", "fuzzy", "done")
        assert np.degrees(ticks.command[[0, -1]]).round(3).tolist() == [[0, 30, 30], [10, 40, 20]]
        assert len(ticks) == first.ticks and database.model(first).name == "simple3"
        assert "joint_2" in faulted.outcome and len(database.gains(faulted)["kp"]) == 3
        assert "first against run 2" in render_report(database, [first, faulted])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 2", "format 2"),
        ("PRAGMA application_id = 7", "another program's"),
        (None, "not a database"),
    ],
)
def test_what_is_not_ours_is_refused_and_left_untouched(arm, path, change, cause):
    shutil.copy(ROOT / "test/data/runs-format-1.db", path)
    if change:
        with closing(sqlite3.connect(path)) as sql:
            sql.execute(change)
    else:
        path.write_text("my notes\n" * 200)
    before = path.read_bytes()
    with pytest.raises(DatabaseError, match=cause):
        RunDatabase(path)
    with Recorder(arm, path):
        arm.move_joint(AWAY)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_name_must_be_new_and_unlike_a_number(path):
    shutil.copy(ROOT / "test/data/runs-format-1.db", path)
    with RunDatabase(path) as database:
        second = database.find(2)
        for name in ("first", "12", "last", " ", "a\nb", "x" * 201):
            with pytest.raises(DatabaseError):
                database.rename(second, name)
        database.rename(second, "第二")
        assert database.find("第二") == replace(second, name="第二")
        with pytest.raises(DatabaseError, match="did you mean 'first'"):
            database.find("frist")
