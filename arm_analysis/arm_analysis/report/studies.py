"""The report of a design study."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arm_analysis.report import page
from arm_analysis.study.holding import Holding
from arm_analysis.study.sweep import Sweep
from arm_analysis.study.workspace import Section
from arm_description.model import ArmModel


def render_study(
    model: ArmModel, sections: Sequence[Section], holding: Holding, sweep: Sweep | None
) -> str:
    """One HTML file."""
    parts, figures = page.caveats(model), []
    if sweep:
        marks = [
            "best" if each is sweep.best else "bad" * bool(each.failure) for each in sweep.trials
        ]
        parts += [page.heading(f"Designs for {sweep.program}"), page.paragraph(sweep.verdict())]
        figures += _sweep_charts(sweep)
        parts += [page.table(sweep.table(), marks), page.figures(len(figures), side_by_side=True)]
    parts += [
        page.heading("Holding torque, at the joints"),
        page.paragraph(holding.verdict()),
        page.table(holding.table()),
    ]
    best = max(np.nanmax(section.manipulability, initial=0.0) for section in sections) or 1.0
    explanation = (
        "Where the tip can be, within the joints' ranges and clear of the arm and the floor. "
        "The colour is the best manipulability there, from dark blue near a singularity to yellow."
    )
    parts += [
        page.heading("Workspace"),
        page.paragraph(explanation),
        page.figures(len(sections), True),
    ]
    for section in sections:
        box = dict(
            zip(("x0", "x1", "y0", "y1"), (1000 * edge for edge in section.box), strict=True)
        )
        values = page.packed(section.manipulability[::-1] / best)
        image = {"values": values, "cells": len(section.manipulability), "box": box}
        figures.append({"kind": "plane", "title": f"{section.title} (mm)", "image": image})
    return page.page(f"Study of {model.name}", parts, figures)


def _sweep_charts(sweep: Sweep) -> list[dict[str, Any]]:
    """Over the first variable, with a line for each value of the second."""
    first, *second = sweep.variables
    levels = second[0].values if second else (None,)
    names = [f"{second[0].name} = {level:g}" for level in levels] if second else []
    ran = sorted((each for each in sweep.trials if each.cycle_time), key=lambda each: each.values)
    lines = [[each for each in ran if not second or each.values[1] == level] for level in levels]
    j = sweep.joint_of_interest
    measures = {
        f"RMS torque of {sweep.joint_names[j]} (% of rated)": lambda each: 100 * each.load[j],
        "Cycle time (s)": lambda each: each.cycle_time,
    }
    return [
        {
            "kind": "line",
            "title": f"{title} over {first.name}",
            "names": names,
            "series": [
                {
                    "x": page.packed([each.values[0] for each in line]),
                    "y": page.packed([measure(each) for each in line]),
                    "colour": colour,
                }
                for colour, line in enumerate(lines)
            ],
        }
        for title, measure in measures.items()
    ]
