"""Documents as a table: a list on screen, or all that were judged with every model's prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.analysis.listing import COLUMN, Listing
from evenpoint.base import progress
from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _, pgettext
from evenpoint.data.corpus import Corpus
from evenpoint.data.evaluation import Evaluation, Model
from evenpoint.data.labels import Labels
from evenpoint.data.splits import split_title
from evenpoint.report.blocks import Column, Table

TITLES = {
    "id": N_("Id"),
    "gold": N_("Gold"),
    "predicted": N_("Predicted"),
    "score": N_("Score"),
    "answer": N_("Answer"),
    "text": N_("Text"),
}
MOST_COPIED = 50_000


def documents_table(listing: Listing) -> Table:
    """As the list shows them, for the clipboard."""
    if len(listing) > MOST_COPIED:
        raise Refusal(
            _("At most {count:,} documents can be copied. Narrow the list down first.").format(count=MOST_COPIED)
        )
    columns = []
    for field in (*listing.fields, *(COLUMN + name for name in listing.columns)):
        values = []
        for index in range(len(listing)):
            progress.step()
            values.append(listing.cell(index, field))
        title = _(TITLES[field]) if field in TITLES else field.removeprefix(COLUMN)
        columns.append(Column(title, values, "number" if field == "score" else "text"))
    return Table("documents", pgettext("pane", "Documents"), columns)


def predictions_table(evaluation: Evaluation, models: Sequence[Model], listing: Listing | None = None) -> Table:
    """Every evaluated document, or those of a list, with its other columns and each model's prediction."""
    corpus = evaluation.corpus
    rows, places = (evaluation.rows, np.arange(len(evaluation))) if listing is None else (listing.rows, listing.places)
    cells: list[tuple[str, Any]] = [(_("Id"), (rows + 1).astype(str) if corpus.ids is None else corpus.ids.array[rows])]
    if corpus.splits is not None:
        cells.append((_("Split"), corpus.splits[rows].map(split_title, na_action="ignore").astype("str")))
    cells.append((_("Gold"), _names(corpus.gold.take(rows), corpus.classes)))
    for model in models:
        if model.predicted:
            title = _("Predicted") if len(models) == 1 else _("Predicted: {model}").format(model=model.title)
            names = _names(model.predicted, evaluation.classes).take(places, allow_fill=True)
            cells.append((title, names))
    if corpus.texts is not None:
        cells.append((_("Text"), _texts(corpus, rows)))
    cells += [(name, column.array[rows]) for name, column in corpus.columns.items()]
    cells += [(name, column.array.take(places, allow_fill=True)) for name, column in evaluation.columns.items()]
    columns = [Column(title, pd.array(values, "str").fillna(""), "text") for title, values in cells]  # type: ignore[arg-type]
    return Table("documents", pgettext("pane", "Documents"), columns)


def _names(labels: Labels, classes: Sequence[str]) -> Any:
    return pd.array(pc.binary_join(labels.as_column(classes, as_lists=True), " | "), "str")


def _texts(corpus: Corpus, rows: Ints) -> Any:
    """Texts that are files are read only as far as they are wanted."""
    assert corpus.texts is not None
    if len(rows) < len(corpus) / 2:
        return corpus.texts.take(rows)
    return pa.chunked_array([batch.cast(pa.large_string()) for batch in corpus.texts.batches()]).take(rows)
