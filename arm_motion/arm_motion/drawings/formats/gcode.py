"""G-code as mills, lasers, plotters and printers take it. Feed moves draw, and rapids lift.

No library reads it here: pygcode is under the GPL, and gcodeparser drops the lines that repeat a
motion without its G word.
"""

import cmath
import math
import re

import numpy as np

from arm_description.model import Array
from arm_motion.drawings.drawing import Sheet, arc, straight
from arm_motion.drawings.formats.text import lines_of

MAX_LINES = 500_000
_COMMENT = re.compile(r"\([^)]*\)?|;.*|\*\d+\s*$|^\s*[%$/].*|^\s*(?:N\d+\s*)?M11[78]\b.*|\s+")
_WORD = re.compile(r"([A-Z])([-+]?(?:\d+\.?\d*|\.\d+))")
_PLANES = {17: (0, 1), 18: (2, 0), 19: (1, 2)}  # the two axes of each
_UNITS = {20: 0.0254, 21: 0.001, 70: 0.0254, 71: 0.001}
_AWAY = {28, 30, 53}  # to a place of the machine's own
_NO_MOTION = {4, 10, 29}  # whose axis words are not a target
_HARMLESS = {9, 15, 40, 43, 49, 50, 61, 61.1, 64, 69, 93, 94, 95, 96, 97, 98, 99, *range(54, 60)}
_MISMATCH = 0.01  # of an arc's radius, by which its end may miss the circle
_ROUNDING = 5e-5  # m by which it always may


def read(content: bytes, sheet: Sheet) -> None:
    """Run the program on a machine that only keeps its path."""
    lines = lines_of(content)
    if len(lines) > MAX_LINES:
        raise sheet.error(MAX_LINES + 1, f"the drawing has more than {MAX_LINES:,} lines")
    blocks = [_COMMENT.sub("", text.upper()) for text in lines]
    whole = "\n".join(blocks)
    switched = re.search(r"M0*[34](?![\d.])", whole) is not None
    extrudes = re.search(r"G0*1[XY][^\nE]*E", whole) is not None
    machine = _Machine(sheet, switched, extrudes)
    for line, block in enumerate(blocks, 1):
        if block and not machine.run(block, line):
            if re.search(r"[XYZ][-+.\d]", "\n".join(blocks[line:])):
                sheet.leave_out("what follows the program's end", line)
            break
    machine.lift()


class _Machine:
    """The modal state. Lengths are in the first unit that the file states."""

    def __init__(self, sheet: Sheet, switched: bool, extrudes: bool) -> None:
        self._sheet, self._switched, self._extrudes = sheet, switched, extrudes
        self._at = [math.nan, math.nan, 0.0]
        self._shift = [0.0, 0.0, 0.0]  # of G92
        self._motion: float | None = None
        self._plane, self._factor, self._line = _PLANES[17], 1.0, 0
        self._relative = self._absolute_centres = self._off = self._no_power = False
        self._ends: list[tuple[list[float], list[float]]] = []  # lines that are not yet curves
        self._curves: list[Array] = []
        self._lines: list[int] = []

    def run(self, block: str, line: int) -> bool:
        """Carry out one line. Returns whether the program goes on."""
        self._line = line
        pairs = _WORD.findall(block)
        codes = [float(number) for letter, number in pairs if letter == "G"]
        switches = {float(number) for letter, number in pairs if letter == "M"}
        setting = not codes and any(code > 9 for code in switches)  # such as M203 X500
        if (rest := _WORD.sub("", block)) and not setting and _AWAY.isdisjoint(codes):
            cause = "parameters and expressions are not read" if set(rest) & set("#[<") else ""
            raise self._sheet.error(line, cause or f"{block[:40]!r} is not G-code")
        if switches & {97, 98}:
            raise self._sheet.error(line, "subprograms are not read")
        words = {letter: float(number) for letter, number in pairs}
        if len(words.keys() - {"G", "M"}) < sum(letter not in "GM" for letter, _ in pairs):
            raise self._sheet.error(line, f"{block[:40]!r} has a letter twice")
        for code in codes:
            self._set_mode(code)
        if switches & {3, 4, 5}:
            self._off = self._switched and 5 in switches
        if "S" in words and not setting and 4 not in codes:
            self._no_power = self._switched and words["S"] == 0
        if not setting and _NO_MOTION.isdisjoint(codes):
            self._go(words, codes)
        return not switches & {2, 30}

    def lift(self) -> None:
        """End the stroke, if there is one."""
        if self._lines:
            self._flush()
            self._sheet.add(np.concatenate(self._curves), self._lines)
            self._curves, self._lines = [], []

    def _set_mode(self, code: float) -> None:
        sheet = self._sheet
        if code in (0, 1, 2, 3, 80):
            self._motion = None if code == 80 else code
        elif code in _PLANES:
            self._plane = _PLANES[int(code)]
        elif code in _UNITS:
            sheet.unit = sheet.unit or _UNITS[int(code)]
            self._factor = _UNITS[int(code)] / sheet.unit
        elif code in (90, 91):
            self._relative = code == 91
        elif code in (90.1, 91.1):
            self._absolute_centres = code == 90.1
        elif code in (41, 42):
            sheet.leave_out("cutter compensation", self._line)
        elif code not in _HARMLESS | _AWAY | _NO_MOTION | {92}:
            raise sheet.error(self._line, f"G{code:g} is not read; post it as lines and arcs")

    def _go(self, words: dict[str, float], codes: list[float]) -> None:
        given = {i: words[axis] * self._factor for i, axis in enumerate("XYZ") if axis in words}
        if not _AWAY.isdisjoint(codes):
            return self.lift()
        if 92 in codes:
            for i, value in given.items():
                self._at[i] = value if math.isnan(self._at[i]) else self._at[i]
                self._shift[i] = self._at[i] - value
            return None
        if any(words.get(axis) for axis in "ABC"):
            raise self._sheet.error(self._line, "rotary axes are not read")
        turning = self._motion in (2, 3)
        if not given and not (turning and words.keys() & set("IJK")):
            return None
        if self._motion is None:
            raise self._sheet.error(self._line, "a position comes before any G0, G1, G2 or G3")
        if self._relative or turning:  # it needs a start, and the origin is the only one there is
            self._at = [0.0 if math.isnan(value) else value for value in self._at]
        begin, end = self._at, list(self._at)
        for i, value in given.items():
            end[i] = value + (begin[i] if self._relative else self._shift[i])
        self._at = end
        idle = self._off or self._no_power or (self._extrudes and "E" not in words)
        if self._motion == 0 or idle or math.isnan(begin[0] + begin[1]):
            return self.lift()
        if turning:
            self._flush()
            self._curves.append(self._arc(np.array(begin), np.array(end), words))
        else:
            self._ends.append((begin, end))
        self._lines += [self._line] * (len(self._curves[-1]) if turning else 1)
        return self._sheet.expect(len(self._lines), self._line)

    def _flush(self) -> None:
        if self._ends:
            self._curves.append(straight(self._ends))
            self._ends = []

    def _arc(self, begin: Array, end: Array, words: dict[str, float]) -> Array:
        a, b = self._plane
        first, last = complex(begin[a], begin[b]), complex(end[a], end[b])
        sign = 1 if self._motion == 3 else -1
        centre = self._centre(first, last, sign, words)
        radius, miss = abs(first - centre), abs(abs(last - centre) - abs(first - centre))
        if not (0 < radius < math.inf and miss <= max(_MISMATCH * radius, self._rounding)):
            cause = f"the arc starts {radius:g} from its centre, and ends {abs(last - centre):g}"
            raise self._sheet.error(self._line, f"{cause} from it")
        sweep = (sign * cmath.phase((last - centre) / (first - centre))) % math.tau
        sweep = math.tau if abs(last - first) < 1e-9 * radius else sweep
        turns = max(words.get("P", 1.0), 1.0)
        self._sheet.expect(int(min(24 * turns, 1e9)), self._line)
        sweep += math.tau * (int(turns) - 1)
        u, v = np.zeros((2, 3))
        spoke = first - centre
        u[a], u[b], v[a], v[b] = spoke.real, spoke.imag, -spoke.imag, spoke.real
        curves = arc(begin - u, u, v, 0.0, sign * sweep)
        # A helix's rise, and what rounding left between the circle and the end, grow evenly.
        along = (np.arange(len(curves))[:, None] + np.arange(4) / 3) / len(curves)
        return curves + along[:, :, None] * (end - curves[-1, 3])

    @property
    def _rounding(self) -> float:
        return _ROUNDING / (self._sheet.unit or 0.001)

    def _centre(self, first: complex, last: complex, sign: int, words: dict[str, float]) -> complex:
        a, b = self._plane
        if "IJK"[a] in words or "IJK"[b] in words:
            given = self._factor * complex(words.get("IJK"[a], 0.0), words.get("IJK"[b], 0.0))
            shift = complex(self._shift[a], self._shift[b])
            return given + (shift if self._absolute_centres else first)
        if "R" not in words or first == last:
            raise self._sheet.error(self._line, "the arc needs a centre, or a radius and an end")
        radius, half = words["R"] * self._factor, abs(last - first) / 2
        if half - abs(radius) > self._rounding:
            raise self._sheet.error(self._line, "the arc's radius is too small to reach its end")
        rise = math.sqrt(max(radius * radius - half * half, 0.0)) * sign * math.copysign(1, radius)
        return (first + last) / 2 + 1j * rise * (last - first) / (2 * half)
