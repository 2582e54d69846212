"""`arm sim` as a process."""

import signal

import pytest

from support.processes import ARM, Process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_a_signal_stops_it_though_it_began_as_a_background_job(number):
    in_background = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    with Process([*in_background, *ARM, "sim", "--no-browser", "--port", 0]) as process:
        process.wait_for_output("Ctrl-C stops the arm")
        assert process.finish(number) == 0 and process.output.endswith("Stopped.\n")
