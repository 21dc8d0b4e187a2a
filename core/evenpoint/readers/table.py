"""What every reader returns, whatever the format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pyarrow as pa

from evenpoint.base.arrays import Floats, Ints
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.finding import Finding
from evenpoint.data.texts import Texts

# "label" is a label column that may be either the gold or the prediction.
Role = Literal["id", "text", "split", "gold", "label", "predicted", "score", "annotator"]


@dataclass(frozen=True, eq=False)
class NamedScores:
    """Scores that the format itself ties to classes, as (row, class, score) triples."""

    names: tuple[str, ...]
    rows: Ints
    codes: Ints  # into `names`
    values: Floats


@dataclass(frozen=True, eq=False)
class RawTable:
    """A row per document. Labels are still spelled as in the file.

    A column holds strings (plain or dictionary-encoded), lists of strings (several labels a document), or float64
    (scores only; run-end encoded where most are empty). An empty cell is "" or null.
    """

    source: Source
    columns: Mapping[str, pa.Array | pa.ChunkedArray]
    roles: Mapping[str, Role] = field(default_factory=dict)  # by column, where the format fixes them
    texts: Texts | None = None  # in place of a text column, where the texts stay on disk
    scores: NamedScores | None = None
    class_names: Mapping[str, str] = field(default_factory=dict)  # code or index → name, from a class list
    lines: Ints | None = None  # each row's line in the file, for messages
    ordered: bool = True  # false for class folders, whose order is undefined
    findings: tuple[Finding, ...] = ()
    sheets: tuple[str, ...] = ()  # all that the workbook has
    parts: tuple[tuple[int, Source], ...] = ()  # of a table made of several files, each one's first row
    companions: tuple[Path, ...] = ()  # files of texts that were read beside the parts, which have the labels
    line_count: int | None = None  # of a fastText corpus: `predict` answers for its blank lines too
    per_annotation: "Callable[[], RawTable] | None" = None  # of an annotation tool's export: a row for each annotation

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def place(self, row: int) -> str:
        """Where a row is, to open a message: "p.csv, line 4"."""
        file = next((part for start, part in reversed(self.parts) if start <= row), self.source).path
        if self.lines is None:
            return _("{file}, document {number}").format(file=file, number=row + 1)
        return _("{file}, line {number}").format(file=file, number=self.lines[row])
