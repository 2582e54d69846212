"""Drawings, and the moves that trace them."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from arm_motion.drawings.drawing import Drawing, Stroke
    from arm_motion.drawings.reading import preview, read_drawing
    from arm_motion.drawings.schema import Follow
    from arm_motion.drawings.tracing import Tracing, trace

__all__ = ["Drawing", "Follow", "Stroke", "Tracing", "preview", "read_drawing", "trace"]

# A program's schema needs only `Follow`.
__getattr__, _, _ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "drawing": ["Drawing", "Stroke"],
        "reading": ["preview", "read_drawing"],
        "schema": ["Follow"],
        "tracing": ["Tracing", "trace"],
    },
)
__dir__ = __all__.copy
