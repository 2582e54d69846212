"""Kernels give the same answers in threads, beside one that allocates, on a checked heap."""

from support.apart import call_apart
from support.heap import HEAP_CHECKS, RUNS
from support.races import open_reports, race_kinematics, race_motion


def test_each_solver_can_be_shared():
    arms = ["industrial6", "simple3", "offset_wrist", "scara"]
    call_apart(race_kinematics, arms, RUNS, **HEAP_CHECKS)


def test_a_planner_and_a_jogger_can_be_shared():
    call_apart(race_motion, RUNS, **HEAP_CHECKS)


def test_reports_that_are_opened_during_a_looping_program_are_all_the_same(tmp_path):
    call_apart(open_reports, str(tmp_path), RUNS, **HEAP_CHECKS)
