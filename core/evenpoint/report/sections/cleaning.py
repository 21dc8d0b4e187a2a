"""What cleaning a corpus has made of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evenpoint.analysis.dataset import Dataset
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Corpus
from evenpoint.data.splits import split_title
from evenpoint.report.blocks import Column, Table
from evenpoint.review.corrections import Corrections


def splits_table(corpus: Corpus) -> Table:
    """The documents of each class in each split, under a line for them all."""
    columns = [Column(_("Class"), [_("All documents"), *corpus.classes], "text")]
    for name, balance in Dataset(corpus).splits.items():
        counts = np.append((corpus.in_split(name) & corpus.kept).sum(), balance.counts)
        columns.append(Column(split_title(name), counts, "count"))
    return Table("splits", _("Documents by split"), columns)


def cleaning_in_words(corrections: Corrections) -> str:
    text = _(
        "Documents kept: {documents:,}; dropped: {dropped:,}; relabelled: {relabelled:,}; newly labelled: {labelled:,}."
    )
    return text.format(**cleaning_json(corrections))


def cleaning_json(corrections: Corrections, warnings: Sequence[str] = ()) -> dict[str, Any]:
    source, corpus = corrections.original, corrections.corpus
    return {
        "documents": int(corpus.kept.sum()),
        "dropped": int((~corpus.kept).sum()),
        "relabelled": len(corrections.relabelled),
        "labelled": int((corpus.labelled & ~source.labelled).sum()),
        "renamed": {before: after for before, after in corrections.replay.mapping.items() if before != after},
        "counts": dict(zip(corpus.classes, corpus.class_sizes.tolist(), strict=True)),
        "splits": {name: int((corpus.in_split(name) & corpus.kept).sum()) for name in corpus.split_names},
        "not_applied": len(corrections.replay.unmatched),
        "warnings": list(warnings),
    }
