"""A queue as a workbook for someone without Evenpoint to fill in. `review.returned_workbook` reads it back."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.base.serialising import to_json
from evenpoint.report.writers.text import width_of
from evenpoint.report.writers.xlsx import HEADING, new_workbook
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Queue
from evenpoint.review.returned_workbook import ANSWER_MARK, KEY_TITLE, NOTE_MARK, SEPARATOR, Key

SHOWN = 3_000  # characters of a text
TEXT_WIDTH = 80


def write_queue(queue: Queue, corrections: Corrections, most: int, path: Path, sources: Iterable[Path] = ()) -> int:
    """The first `most` open documents. Returns how many were written."""
    places = np.flatnonzero(~np.isin(queue.rows, list(corrections.decided)))[:most].tolist()
    advice = [corrections.advice(queue, place) for place in places]
    advised = any(item.reason for item in advice)
    columns = [
        (_("Document"), 16),
        (_("Text"), TEXT_WIDTH),
        (KEY_TITLE, 10),  # hidden between the others, so that sorting the rows takes it along
        (_("Label"), 22),
        *([(_("Suggestion"), 22), (_("Reason"), 40)] if advised else []),
        (ANSWER_MARK + " " + _("Right label"), 24),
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
            cells = [document.name, text, to_json(Key(document, queue.key)), SEPARATOR.join(document.labels)]
            cells += [SEPARATOR.join(item.suggested or ()), item.reason] if advised else []
            lines = sum(width_of(part) // TEXT_WIDTH + 1 for part in text.split("\n"))
            sheet.set_row(line, 15 * min(max(lines, width_of(item.reason) // 36 + 1, 2), 20))
            for position, cell in enumerate(cells):
                sheet.write_string(line, position, cell, workbook.formats[0] if position == 2 else plain)
            for position in (len(cells), len(cells) + 1):
                sheet.write_blank(line, position, None, to_fill)
        sheet.data_validation(1, len(columns) - 2, len(places), len(columns) - 2, _drop_down(workbook, corrections))
    return len(places)


def _drop_down(workbook: Any, corrections: Corrections) -> dict[str, Any]:
    """The classes get a sheet of their own: a list written into the rule may have only 255 characters."""
    sheet = workbook.add_worksheet(_("Classes"))
    sheet.set_column(0, 0, 40)
    for line, name in enumerate(corrections.classes):
        sheet.write_string(line, 0, name)
    several = corrections.original.multi_label
    return {
        "validate": "list",
        "source": f"='{sheet.name}'!$A$1:$A${len(corrections.classes)}",
        "show_error": not several,
        "input_message": _("Choose a class, or type several with | between them. Type - for none.")
        if several
        else _("Choose the right class, even if it is the present one. Leave it empty if you are not sure."),
    }
