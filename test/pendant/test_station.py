"""The pendant's requests and boards, with no server and no page."""

import time
from contextlib import closing

import pytest

from arm_controller import Arm
from arm_description import load_cell
from arm_motion import Planner
from arm_motion.programs.program import cell_programs
from arm_pendant.requests import Asked
from arm_pendant.showing.display import Display
from arm_pendant.showing.scene import Scene
from arm_pendant.station import Station
from arm_pendant.stops import Stops

BEAD = cell_programs()["gluing"].with_name("bead.svg")


@pytest.fixture(scope="module")
def gluing():
    with Arm.simulated("gluing") as arm:
        yield arm


def station_of(arm, folder):
    return closing(Station(arm, Stops(arm), folder, folder / "runs.db"))


def program(station):
    return station.display.boards["program"]


def ask(station, request, **arguments):
    arguments["revision"] = program(station)["revision"]
    return station.requests[request](arguments, Asked(time.monotonic(), time.monotonic()))


def is_traced(station):
    return program(station)["problem"] is None and station.display.boards["previews"]["strokes"]


def test_an_example_keeps_its_drawing_when_it_is_recovered_and_saved(gluing, tmp_path):
    with station_of(gluing, tmp_path) as station:
        ask(station, "open", name="gluing", example=True)
        ask(station, "add_step", step={"wait": 1})
    with station_of(gluing, tmp_path) as station:
        assert program(station)["recovered"] and is_traced(station)
        assert ask(station, "save", name="mine") is None
        assert is_traced(station) and (tmp_path / "bead.svg").read_bytes() == BEAD.read_bytes()

        ask(station, "open", name="gluing", example=True)
        assert ask(station, "save", name="second") is None  # an equal drawing is in nobody's way


def test_saving_an_example_asks_before_it_replaces_another_drawing(gluing, tmp_path):
    (drawing := tmp_path / "bead.svg").write_text("my own")
    with station_of(gluing, tmp_path) as station:
        ask(station, "open", name="gluing", example=True)
        assert ask(station, "save", name="mine") == "There is already a file named bead.svg."
        assert drawing.read_text() == "my own" and not (tmp_path / "mine.yaml").exists()
        assert ask(station, "save", name="mine", overwrite=True) is None
        assert drawing.read_bytes() == BEAD.read_bytes()


@pytest.mark.parametrize(("source", "title"), [("realistic6",) * 2, ("gluing", "industrial6")])
def test_a_bundled_arm_goes_by_the_name_that_started_it(source, title):
    assert Scene(Display(Planner(load_cell(source)))).description["name"] == title
