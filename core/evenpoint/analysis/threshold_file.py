"""Exported thresholds, read back: choose them on one file of predictions, and judge them on another."""

import math
from collections.abc import Collection
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _, join_names
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns import cells
from evenpoint.readers.columns.names import find_column
from evenpoint.readers.registry import read_table

HEADERS = ("model", "class", "threshold")


def read_thresholds(path: Path, evaluation: Evaluation) -> tuple[tuple[str, str, float], ...]:
    """As `Settings.thresholds` holds them. A file about one model, or about none, also serves the one that is open."""
    table = read_table(path, Reading())
    of_models, of_classes, of_values = (find_column(header, table.columns) for header in HEADERS)
    if of_classes is None or of_values is None:
        raise Refusal(_("{file} needs the columns “class” and “threshold”.").format(file=path))
    owners = cells.strings(table.columns[of_models]).to_pylist() if of_models else [""] * len(table)
    names, values = cells.strings(table.columns[of_classes]).to_pylist(), cells.numbers(table, of_values).tolist()
    scored = {model.name: model.scores.columns for model in evaluation.models if model.scores}
    settable = {code: name for code, name in enumerate(evaluation.classes) if evaluation.positive in (None, code)}
    classes = {model: {settable[code] for code in codes if code in settable} for model, codes in scored.items()}
    stand_in = next(iter(scored)) if len(scored) == len(set(owners)) == 1 else None
    found: dict[tuple[str, str], float] = {}
    for row, (owner, name, value) in enumerate(zip(owners, names, values, strict=True)):
        model = stand_in or _among(owner, scored)
        label = model and _among(name, classes[model])
        if not model:
            problem = _("{place}: “{model}” is not one of the open models that have scores ({models}).")
        elif not label:
            problem = _("{place}: “{name}” is not a class whose threshold can be set.")
        elif not math.isfinite(value):
            problem = _("{place}: the threshold of “{name}” is not a number.")
        elif found.setdefault((model, label), value) != value:
            problem = _("{place}: “{name}” already has another threshold.")
        else:
            continue
        raise Refusal(problem.format(place=table.place(row), model=owner, name=name, models=join_names(list(scored))))
    return tuple((model, label, value) for (model, label), value in found.items())


def _among(cell: str | None, names: Collection[str]) -> str | None:
    """An export puts an apostrophe before a name that looks like a formula."""
    cell = cell or ""
    return next((name for name in (cell, cell.strip(), cell.removeprefix("'")) if name in names), None)
