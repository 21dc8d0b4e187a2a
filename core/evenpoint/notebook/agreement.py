"""Annotators' agreement from Python: files or a data frame in, data frames out."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.inputs import Reading
from evenpoint.notebook.tables import Data, side_by_side
from evenpoint.project.options import AGREEMENT_OPTIONS, Request
from evenpoint.readers.columns.role_table import RoleTable
from evenpoint.readers.formats.columnar import frame_table
from evenpoint.readers.io.storage import empty
from evenpoint.report.sections.agreement import agreement_json, agreement_section
from evenpoint.report.writers.feedback import write_feedback
from evenpoint.report.writers.json_report import Json, as_python
from evenpoint.report.writers.text import as_text
from evenpoint.review.annotation_files import annotations_in
from evenpoint.review.scorecards import Scorecards

File = str | PathLike[str]


def agreement(*labels: Data | Mapping[str, Data], **options: Any) -> "Agreement":
    """Compare annotators: `agreement({"ann": labels, "bo": labels})`, a file for each, or saved work.

    One file or data frame may hold everybody's labels. `options` are those of `evenpoint agreement`, such as `truth`,
    `ordered` and `annotator`.
    """
    if len(paths := [Path(each) for each in labels if isinstance(each, str | PathLike)]) == len(labels):
        return Agreement(Request(options, AGREEMENT_OPTIONS).open_annotations(paths))
    if len(labels) > 1 or not isinstance(frame := labels[0], pd.DataFrame):
        frame = side_by_side(labels)
        options = {"annotator": list(frame.columns)} | options
    if not len(table := frame_table(frame, "data")):
        raise empty(Path("data"))
    request = Request(options, AGREEMENT_OPTIONS)
    reading = request.set_on(Reading())
    together = request.set_on(AnnotationOptions()).with_truth_like(reading)
    return Agreement(Scorecards(annotations_in([RoleTable(table, reading)], together)))


class Agreement:
    """How far some annotators agree, how well each did, and their consensus."""

    def __init__(self, cards: Scorecards) -> None:
        self._cards, self.annotations = cards, cards.annotations

    def __repr__(self) -> str:
        return as_text(agreement_section(self.annotations, self._cards.corrections).blocks)

    @cached_property
    def json(self) -> Json:
        """The same as `evenpoint agreement --json`."""
        return dict(as_python(agreement_json(self.annotations, self._cards.corrections)))

    def scorecards(self) -> pd.DataFrame:
        """A row for each annotator."""
        return pd.DataFrame(self.json["scorecards"])

    def consensus(self) -> pd.DataFrame:
        """A row for each document: its label, or list of labels, the confidence, the basis and each vote."""
        corpus, final = self.annotations.gold(self._cards.corrections), self._cards.final
        if corpus.multi_label:
            labels: list[Any] = [list(final.label_sets[code]) for code in final.codes[final.codes >= 0].tolist()]
        else:
            labels = list(pd.Categorical.from_codes(corpus.gold.single, pd.Index(corpus.classes)))
        texts = {"text": corpus.texts.whole().to_pandas()} if corpus.texts else {}
        own = pd.DataFrame({"id": corpus.ids, **texts, "label": labels})
        frame = pd.concat([own, pd.DataFrame(dict(corpus.columns))], axis=1)
        return frame.assign(confidence=pd.to_numeric(frame["confidence"]).astype(float))

    def write_feedback(self, folder: File) -> list[Path]:
        """A workbook for each annotator."""
        sources = [source.path for source in self.annotations.sources]
        return write_feedback(self._cards, Path(folder), sources)
