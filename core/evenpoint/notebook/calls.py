"""What Python users call. Options have the command line's names, and bad input raises `evenpoint.Refusal`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from evenpoint.data.options import COUNT, OUTPUT, Option
from evenpoint.notebook.results import Results
from evenpoint.notebook.tables import Data, as_inputs
from evenpoint.project.options import Request
from evenpoint.project.snapshot import Snapshot
from evenpoint.report.sections.review import suspects_json


def evaluate(*predictions: Data | Mapping[str, Data], corpus: Data | None = None, **options: Any) -> Results:
    """Evaluate models against a corpus: `evaluate({"svm": y_pred, "bert": probabilities}, corpus=y_true)`.

    Each of them is a file, a list, an array, a series or a frame. Saved work, or a table that holds the gold labels
    too, needs no corpus.
    """
    return Results(_open(predictions, corpus, options))


def suspects(
    *predictions: Data | Mapping[str, Data], corpus: Data | None = None, top: int = 20, **options: Any
) -> pd.DataFrame:
    """The `top` labels most likely to be wrong, with a suggestion and the reason for each."""
    most = Option(OUTPUT, "", COUNT).check("top", top)
    snapshot = _open(predictions, corpus, options, for_suspects=True)
    found = suspects_json(snapshot.open_suspects(), snapshot.analysis.loaded.corpus, most, snapshot.findings)
    frame = pd.DataFrame(found.pop("suspects"), columns=["id", "label", "suggested", "chance", "reason"])
    frame.attrs.update(found.items())
    return frame


def _open(
    predictions: tuple[Data | Mapping[str, Data], ...],
    corpus: Data | None,
    options: dict[str, Any],
    for_suspects: bool = False,
) -> Snapshot:
    request = Request(options)
    return request.open(*as_inputs(predictions, corpus, request.values.get("classes", ())), for_suspects)
