"""A program written against any release keeps working. The records beside this are never edited."""

import pytest

from support import surface
from support.surface import broken_calls, released

RECORD_IT = "this is new, and will be released: record it as support/surface.py says"


def promises(kind):
    return [item for record in released(kind) for item in record.items()]


def assert_recorded(kind, now):
    assert [item for item in now.items() if item not in promises(kind)] == [], RECORD_IT


def test_every_public_name_takes_the_calls_that_it_took():
    now = surface.python_surface()
    broken = {
        name: broken_calls(parameters, now[name]) if name in now else ["it is gone"]
        for name, parameters in promises("python")
    }
    assert {name: reasons for name, reasons in broken.items() if reasons} == {}
    assert_recorded("python", now)


def test_every_command_takes_the_flags_that_it_took_and_needs_no_more():
    now, known = surface.command_surface(), dict(promises("command"))
    for name, default in promises("command"):
        assert name in now and default in (now[name], "required"), name
    for name, default in now.items():
        if default == "required" and name.rpartition(" ")[0] in known:
            assert name in known, f"{name} is now required"
    assert_recorded("command", now)


def test_no_released_type_has_changed():
    now = surface.type_hashes()
    assert [name for name, hashed in promises("types") if now.get(name) != hashed] == []
    assert_recorded("types", now)


def test_every_ros_name_is_there_with_its_type():
    def missing(now):
        return [item for item in promises("ros") if item not in now.items()]

    now = surface.ros_surface(lambda now: not missing(now))
    assert missing(now) == []
    assert_recorded("ros", now)


@pytest.mark.parametrize(
    ("new", "breaks"),
    [
        ("to, speed=1.0, *, wait=True", False),
        ("to=None, speed=1.0, blend=0, *, tool=None, wait=True, **more", False),
        ("to, speed=1.0, wait=True", False),
        ("goal, speed=1.0, *, wait=True", True),
        ("to, speed=1.0, *, block=True", True),
        ("speed=1.0, to=None, *, wait=True", True),
        ("to, *, speed=1.0, wait=True", True),
        ("to, speed=0.5, *, wait=True", True),
        ("to, speed, *, wait=True", True),
        ("to, speed=1.0, *, wait=True, tool", True),
    ],
)
def test_what_counts_as_a_break(new, breaks):
    assert bool(broken_calls(["to", "speed=1.0", "*", "wait=True"], new.split(", "))) == breaks
