"""Keeps Python's full garbage collections out of the arm's motions.

One stops every thread for as long as it takes to visit every object. With a large program in
memory that outlasts the DSP's patience, and holds up a stop. Young collections go on as ever.
"""

import gc
import threading

_RARELY = 100_000  # young collections to a full one; a motion with no end still frees its garbage

_lock = threading.RLock()
_moving: set[int] = set()
_usual = gc.get_threshold()


def defer_collections(asker: object, moving: bool) -> None:
    """Full collections wait for as long as any asker's arm is moving."""
    global _usual
    if moving == (id(asker) in _moving):
        return
    with _lock:
        if not _moving:
            _usual = gc.get_threshold()
        (_moving.add if moving else _moving.discard)(id(asker))
        gc.set_threshold(*_usual[:2], _RARELY if _moving else _usual[2])
