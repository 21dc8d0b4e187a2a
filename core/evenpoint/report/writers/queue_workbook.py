"""A queue as workbooks for people without Evenpoint to fill in. `review.returned_workbook` reads them back."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evenpoint.base.arrays import Ints
from evenpoint.base.errors import Refusal
from evenpoint.base.files import new_folder, safe_name
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.base.serialising import to_json
from evenpoint.report.writers.text import width_of
from evenpoint.report.writers.xlsx import HEADING, new_workbook
from evenpoint.review.corrections import Corrections
from evenpoint.review.estimate import worth_checking
from evenpoint.review.queue import Advice, Queue
from evenpoint.review.returned_workbook import KEY_TITLE, LABEL_MARK, NOTE_MARK, SEPARATOR, Key

USUAL_BATCH = 200  # documents
SHOWN = 3_000  # characters of a text
TEXT_WIDTH = 80


def usual_batch(queue: Queue, corrections: Corrections) -> int:
    """By default, nobody is handed labels that are no longer worth checking."""
    worth = 0 if queue.chances is None else worth_checking(queue.chances, *corrections.outcomes(queue))
    return min(worth or USUAL_BATCH, USUAL_BATCH)


def write_queue(queue: Queue, corrections: Corrections, most: int, path: Path, sources: Iterable[Path] = ()) -> int:
    """The first `most` open documents. Returns how many were written."""
    places = _open_places(queue, corrections)[:most]
    _write(queue, corrections, places.tolist(), path, sources, blind=False)
    return len(places)


def deal_queue(
    queue: Queue,
    corrections: Corrections,
    most: int,
    people: Sequence[str],
    overlap: int,
    folder: Path,
    sources: Iterable[Path] = (),
) -> list[Path]:
    """The first `most` open documents in equal shares, as a new folder with a workbook named after each person.

    `overlap` of them, drawn at random, go to everybody. Agreement takes independent answers, so with an overlap no
    workbook shows a present label or a suggestion.
    """
    names = [f"{safe_name(person)}.xlsx" for person in people]
    if not names or len({name.casefold() for name in names}) < len(names):
        raise Refusal(_("Give each person a name of their own."))
    places = _open_places(queue, corrections)[:most]
    if not 0 <= overlap <= len(places) or (not overlap and len(places) < len(names)):
        message = _("Too few documents to deal in this way: {count:,}.")
        raise Refusal(message.format(count=len(places)))
    shared = np.random.default_rng(0).permutation(len(places)) < overlap
    turn = (np.cumsum(~shared) - 1) % len(names)
    with new_folder(folder, sources) as draft:
        for number, name in enumerate(names):
            _write(queue, corrections, places[shared | (turn == number)].tolist(), draft / name, (), blind=overlap > 0)
    return [folder / name for name in names]


def _open_places(queue: Queue, corrections: Corrections) -> Ints:
    return np.flatnonzero(~corrections.are_decided(queue.rows, queue.since))


def _write(
    queue: Queue, corrections: Corrections, places: list[int], path: Path, sources: Iterable[Path], blind: bool
) -> None:
    """The titles are such that any reader of tables finds the id, the text and the answer."""
    advice = [Advice() if blind else corrections.advice(queue, place) for place in places]
    advised, corpus = any(item.reason for item in advice), corrections.original
    labelled = not blind and any(corrections.labels(int(row)) for row in queue.rows[places])
    by_split = corpus.ids is not None and corpus.splits is not None and not corpus.ids.is_unique
    columns = [
        (_("Id"), 16),
        *([(_("Split"), 8)] if by_split else []),
        (_("Text"), TEXT_WIDTH),
        (KEY_TITLE, 10),  # hidden between the others, so that sorting the rows takes it along
        *([(_("Present label"), 22)] if labelled else []),
        *([(_("Suggestion"), 22), (_("Reason"), 40)] if advised else []),
        (LABEL_MARK + " " + _("Correct label"), 24),
        (NOTE_MARK + " " + _("Note"), 30),
    ]
    with new_workbook(path, sources) as workbook:
        sheet = workbook.add_worksheet(_("Queue"))
        look = {"text_wrap": True, "valign": "top", "num_format": "@"}
        plain, to_fill = workbook.add_format(look), workbook.add_format(look | {"bg_color": "#FFF8E1", "border": 4})
        heading = workbook.add_format(HEADING)
        for position, (title, width) in enumerate(columns):
            sheet.set_column(position, position, width, None, {"hidden": title == KEY_TITLE})
            sheet.write_string(0, position, title, heading)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(places), len(columns) - 1)
        for line, (place, item) in enumerate(zip(places, advice, strict=True), 1):
            step(_("Writing {table}").format(table=path.name), line / len(places))
            row = int(queue.rows[place])
            document, text = corrections.documents.describe(row), corrections.documents.text(row) or ""
            text = text if len(text) <= SHOWN else f"{text[:SHOWN]}…"
            cells = [document.name, *([document.split or ""] if by_split else []), text]
            cells += [to_json(Key(document, queue.key, corrections.naming_checksums[-1]))]
            cells += [SEPARATOR.join(corrections.labels(row))] if labelled else []
            cells += [SEPARATOR.join(item.suggested or ()), item.reason] if advised else []
            lines = sum(width_of(part) // TEXT_WIDTH + 1 for part in text.split("\n"))
            sheet.set_row(line, 15 * min(max(lines, width_of(item.reason) // 36 + 1, 2), 20))
            for position, cell in enumerate(cells):
                sheet.write_string(line, position, cell, None if columns[position][0] == KEY_TITLE else plain)
            for position in (len(cells), len(cells) + 1):
                sheet.write_blank(line, position, None, to_fill)
        if corrections.classes:
            sheet.data_validation(1, len(columns) - 2, len(places), len(columns) - 2, _drop_down(workbook, corrections))


def _drop_down(workbook: Any, corrections: Corrections) -> dict[str, Any]:
    """The classes get a sheet of their own: a list written into the rule may have only 255 characters."""
    sheet = workbook.add_worksheet(_("Classes"))
    sheet.set_column(0, 0, 40)
    sheet.set_column(1, 1, TEXT_WIDTH)
    for line, name in enumerate(corrections.classes):
        sheet.write_string(line, 0, name)
        if definition := corrections.definitions.get(name):
            sheet.write_string(line, 1, definition)
    several = corrections.original.multi_label
    return {
        "validate": "list",
        "source": f"='{sheet.name}'!$A$1:$A${len(corrections.classes)}",
        "show_error": not several,
        "input_message": _("Choose a class, or type several with | between them. Type - for none.")
        if several
        else _("Choose the right class, even if it is the present one. Leave it empty if you are not sure."),
    }
