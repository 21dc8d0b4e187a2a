"""The largest input that is accepted. Anything larger is refused as soon as that is known."""

from dataclasses import dataclass
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _


@dataclass
class Limit:
    """A largest count, and the message for a file that passes it."""

    most: int
    message: str

    def check(self, count: int, file: Path | str) -> None:
        if count > self.most:
            raise self.refusal(file)

    def refusal(self, file: Path | str) -> Refusal:
        return Refusal(
            _(self.message).format(
                file=file, most=self.most, gigabytes=self.most // 10**9, megabytes=self.most // 10**6
            )
        )


DOCUMENTS = Limit(20_000_000, N_("{file} has more than {most:,} documents, the most that Evenpoint reads."))
CLASSES = Limit(50_000, N_("{file} has more than {most:,} classes, the most that Evenpoint reads."))
SCORES = Limit(400_000_000, N_("{file} has more than {most:,} scores, the most that Evenpoint reads."))
BYTES = Limit(8 * 10**9, N_("{file} holds more than {gigabytes} GB, the most that Evenpoint reads."))
COLUMNS = Limit(100_000, N_("{file} has more than {most:,} columns, the most that Evenpoint reads."))
CELLS = Limit(50_000_000, N_("A sheet of {file} spans more than {most:,} cells, the most that Evenpoint reads."))
_LONG_LINE = N_("{file} has a line of more than {megabytes} MB, the most that Evenpoint reads.")
LINE = Limit(64 * 10**6, _LONG_LINE)
JSON_LINE = Limit(500 * 10**6, _LONG_LINE)  # a whole export is often one line
JSON_DEPTH = Limit(64, N_("{file} is nested more than {most} deep, the most that Evenpoint reads."))
