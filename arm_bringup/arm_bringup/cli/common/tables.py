"""Numbers and columns as plain text, which stays the same when it is piped."""

from collections.abc import Iterable, Sequence


def fixed(values: Iterable[float], decimals: int = 3) -> list[str]:
    """Each number to so many decimals, and never as a negative zero."""
    return [f"{round(float(value), decimals) + 0.0:.{decimals}f}" for value in values]


def columns(rows: Sequence[Sequence[str]], align: str = "<") -> str:
    """Rows of equal length, lined up. `align` has < or > for the first columns; the rest are >."""
    # A user's text must not steer the terminal.
    rows = [[cell if cell.isprintable() else repr(cell)[1:-1] for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    forms = [f"{side}{width}" for side, width in zip(align + ">" * 99, widths, strict=False)]
    return "\n".join("  ".join(map(format, row, forms)).rstrip() for row in rows)
