"""Once a live controller is ready, no command loads or compiles anything."""

from support.apart import call_apart
from support.commands import give_every_command


def test_no_command_waits_for_a_compiler():
    call_apart(give_every_command)
