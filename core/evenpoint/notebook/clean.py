"""Repairing a corpus from Python."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.files import extension_of
from evenpoint.data.options import READING, options_of
from evenpoint.notebook.tables import Data, as_inputs
from evenpoint.project.options import Request, options_in
from evenpoint.report.sections.cleaning import cleaning_json
from evenpoint.report.writers.corpus_copy import plain_table, prepare_copy
from evenpoint.review.cleaning import Cleaning


def clean(corpus: Data, out: str | PathLike[str] | None = None, **options: Any) -> pd.DataFrame:
    """Repair a corpus, or saved work: `clean("a.xlsx", "b.xlsx", drop="duplicates", make_splits=(8, 1, 1))`.

    `options` are those of `evenpoint clean`, and `out` is a copy to write in the corpus's own format. Returns the
    documents that stay, under the index that they had, with that command's JSON in `attrs`.
    """
    request = Request(options, options_of(Cleaning) | options_in(READING))
    snapshot = request.open(*as_inputs((), corpus, request.values.get("classes", ())))
    corrections = snapshot.corrections()
    assert corrections
    cleaning = request.set_on(Cleaning())
    corrections, _summaries, cautions = cleaning.apply(corrections)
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
