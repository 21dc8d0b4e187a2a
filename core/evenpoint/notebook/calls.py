"""What Python users call. Options have the command line's names, and bad input raises `evenpoint.Refusal`."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.files import extension_of
from evenpoint.data.options import COUNT, OUTPUT, READING, Option, options_of
from evenpoint.notebook.results import Results
from evenpoint.notebook.tables import Data, as_inputs, own_index
from evenpoint.project.options import OPTIONS, Request, options_in
from evenpoint.project.snapshot import Snapshot
from evenpoint.report.sections.cleaning import cleaning_json
from evenpoint.report.sections.review import suspects_json
from evenpoint.review.cleaning import Cleaning
from evenpoint.review.suspects import KEY as SUSPECTS

Predictions = Data | Mapping[str, Data]  # one model's, or several by name
File = str | PathLike[str]


def evaluate(*predictions: Predictions, corpus: Data | None = None, **options: Any) -> Results:
    """Evaluate models against a corpus: `evaluate({"svm": y_pred, "bert": probabilities}, corpus=y_true)`.

    Each of them is a file, a list, an array, a series or a frame. Saved work, or a table that holds the gold labels
    too, needs no corpus.
    """
    return Results(_open(Request(options), predictions, corpus), own_index(_first(corpus, predictions)))


def suspects(*predictions: Predictions, corpus: Data | None = None, top: int = 20, **options: Any) -> pd.DataFrame:
    """The `top` labels most likely to be wrong, with a suggestion and the reason for each."""
    most = Option(OUTPUT, "", COUNT).check("top", top)
    snapshot = _open(Request(options), predictions, corpus, for_suspects=True)
    queue, documents = snapshot.open_suspects(), snapshot.analysis.loaded.corpus
    found = suspects_json(queue, documents, most, snapshot.findings)
    frame = pd.DataFrame(found.pop("suspects"), columns=["id", "label", "suggested", "chance", "reason"])
    if (index := own_index(_first(corpus, predictions))) is not None and len(index) == len(documents):
        frame.index = index[queue.rows[:most]]
    frame.attrs.update(found.items())
    return frame


def clean(corpus: Data, out: File | None = None, **options: Any) -> pd.DataFrame:
    """Repair a corpus, or saved work: `clean("a.xlsx", "b.xlsx", drop="duplicates", make_splits=(8, 1, 1))`.

    `options` are those of `evenpoint clean`, and `out` is a copy to write in the corpus's own format. Returns the
    documents that stay, under the index that they had, with that command's JSON in `attrs`.
    """
    from evenpoint.report.writers.corpus_copy import plain_table, prepare_copy  # slow to import

    request = Request(options, options_of(Cleaning) | options_in(READING))
    snapshot, cleaning = _open(request, (), corpus), request.set_on(Cleaning())
    corrections, _summaries, cautions = cleaning.apply(snapshot.edited)
    copy = out and prepare_copy(corrections.original, corrections.corpus, snapshot.reading, extension_of(Path(out)))
    cautions += [*(finding.text for finding in snapshot.findings), *(copy.losses if copy else ())]
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    if copy and out:
        named = [Path(corpus)] if isinstance(corpus, str | PathLike) else []
        copy.save(Path(out), [*named, *snapshot.setup.paths, *cleaning.labels])
    frame, rows = plain_table(corrections.corpus).to_pandas(), np.flatnonzero(corrections.corpus.kept)
    indexed = isinstance(corpus, pd.DataFrame | pd.Series) and len(corpus) == len(corrections.corpus)
    frame.index = corpus.index[rows] if indexed else rows  # type: ignore[union-attr, index]
    frame.attrs = cleaning_json(corrections, cautions)
    return frame


def deal(*predictions: Predictions, corpus: Data | None = None, folder: File, **options: Any) -> list[Path]:
    """Deal a queue into a new folder of workbooks: `deal("svm.csv", people=["A", "B"], overlap=20, folder="out")`."""
    from evenpoint.report import dealing  # slow to import

    request = Request(options, OPTIONS | dealing.DEALING_OPTIONS)
    snapshot = _open(request, predictions, corpus, request.values.get("queue", SUSPECTS) == SUSPECTS)
    return dealing.deal(snapshot, request.values, Path(folder), filter(Path.exists, snapshot.setup.paths))


def _first(corpus: Data | None, predictions: Sequence[Predictions]) -> object:
    """What holds the gold labels."""
    return next(iter(predictions), None) if corpus is None else corpus


def _open(
    request: Request, predictions: Sequence[Predictions], corpus: Data | None, for_suspects: bool = False
) -> Snapshot:
    return request.open(*as_inputs(predictions, corpus, request), for_suspects)
