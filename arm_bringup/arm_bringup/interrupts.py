"""Ctrl-C reaches every command, wherever it falls and however the command was started."""

import signal
import sys
import threading
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RETRY = 0.05  # s


def ending_signals() -> list[signal.Signals]:
    """A background job starts with SIGINT ignored, and must obey it. `nohup` means what it says."""
    hangup_ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [number for number in _SIGNALS if number != signal.SIGHUP or not hangup_ignored]


def raise_on_signals() -> None:
    """Make each a KeyboardInterrupt, so that the arm is stopped on the way out."""
    for number in ending_signals():
        signal.signal(number, signal.default_int_handler)
    sys.unraisablehook = _interrupt_again


def _interrupt_again(unraisable: Any) -> None:
    """Python drops what is raised in a finaliser, a fork's hooks or the compiler's callbacks."""
    if unraisable.exc_type is not KeyboardInterrupt:
        return sys.__unraisablehook__(unraisable)
    main = threading.main_thread().ident
    again = threading.Timer(_RETRY, signal.pthread_kill, (main, signal.SIGINT))
    again.daemon = True
    return again.start()
