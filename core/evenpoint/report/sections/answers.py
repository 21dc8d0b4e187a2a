"""The answers of a language model that gave no class, for the user to map."""

from evenpoint.analysis import selections
from evenpoint.analysis.answers import MOST_LISTED
from evenpoint.analysis.result import Result
from evenpoint.base.i18n import _
from evenpoint.data.finding import Selection
from evenpoint.readers.columns.cells import shortened
from evenpoint.report.blocks import Column, Table


def unread_answers_tables(result: Result) -> list[Table]:
    """One table, or none where there is nothing to list."""
    answers = result.model.answers
    unread = answers.unread(MOST_LISTED, result.evaluation.multi_label) if answers else []
    if not unread:
        return []

    def documents(row: int, column: int) -> Selection:
        return selections.of_result(result, shortened(unread[row][0]), lambda: unread[row][1])

    columns = [
        Column(_("Answer"), [abridged(answer) for answer, _rows in unread], "text"),
        Column(_("Documents"), [len(rows) for _answer, rows in unread], "count"),
    ]
    note = _("An answer can be given a class under File → How files are read, or with --map.")
    return [
        Table("unread-answers", _("The commonest answers that were not read as one class"), columns, note, documents)
    ]


def abridged(answer: str) -> str:
    """Enough of an answer to recognise it by."""
    words = " ".join(answer.split())
    return (words if len(words) <= 130 else words[:129] + "…") or _("(nothing but reasoning or punctuation)")
