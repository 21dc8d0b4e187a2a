"""A workbook for each annotator: their documents that differ from the final label, and their scorecard."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evenpoint.base.arrays import Ints, pair_keys
from evenpoint.base.errors import Refusal
from evenpoint.base.files import check_target, make_folder
from evenpoint.base.i18n import _
from evenpoint.base.progress import step
from evenpoint.report.blocks import Column, Table
from evenpoint.report.sections.scorecards import scorecards_table
from evenpoint.report.tables import distinct_name, in_order
from evenpoint.report.writers.xlsx import add_sheet, new_workbook
from evenpoint.review.queue import join_labels
from evenpoint.review.scorecards import Scorecards


def write_feedback(cards: Scorecards, folder: Path, sources: Sequence[Path] = ()) -> list[Path]:
    """No workbook names another annotator, so each can be sent as it is."""
    names = cards.annotations.annotators
    if not names:
        raise Refusal(_("The files do not say whose the labels are, so there is nobody to give feedback to."))
    paths = [folder / name for name in _file_names(names)]
    for path in paths:
        check_target(path, sources)
    make_folder(folder)
    scorecards = scorecards_table(cards, np.arange(len(names)))
    in_words = {
        "reviewed": _("settled in review"),
        "known": _("check question"),
        "majority": _("the majority"),
        "weighted": _("the more reliable annotators"),
    }
    basis = cards.annotations.basis(cards.corrections).map(in_words).to_numpy()
    for annotator, path in enumerate(paths):
        step(_("Writing {table}").format(table=path.name), annotator / len(paths))
        with new_workbook(path, sources) as workbook:
            add_sheet(workbook, _("Differing labels"), _differences(cards, cards.differing(annotator), basis))
            add_sheet(workbook, _("Scorecard"), in_order(scorecards, np.array([annotator])))
    return paths


def _differences(cards: Scorecards, places: Ints, basis: np.ndarray) -> Table:
    """Alike mistakes stand together, the commonest first."""
    annotations, final = cards.annotations, cards.final
    rows, given = annotations.votes.rows[places], annotations.votes.codes[places]
    _pairs, kind, counts = np.unique(pair_keys(final.codes[rows], given), return_inverse=True, return_counts=True)
    order = np.lexsort((kind, -counts[kind]))
    rows, given = rows[order], given[order]
    decided = cards.corrections.decided if cards.corrections else {}
    notes = [decided[row].note if row in decided else "" for row in rows.tolist()]
    cells = {
        _("Document"): annotations.corpus.ids_of(rows),
        **({_("Text"): annotations.texts.take(rows)} if annotations.texts else {}),
        _("Your label"): [join_labels(final.label_sets[code]) for code in given.tolist()],
        _("Final label"): [join_labels(final.label_sets[code]) for code in final.codes[rows].tolist()],
        _("Decided by"): basis[rows].tolist(),
        **({_("Note"): notes} if any(notes) else {}),
    }
    columns = [Column(title, values, "text") for title, values in cells.items()]
    return Table("differences", _("Differing labels"), columns)


def _file_names(annotators: Sequence[str]) -> list[str]:
    """Safe and distinct on every system, whatever the annotators are called."""
    stems: list[str] = []
    for name in annotators:
        stems.append(distinct_name(_("feedback-{name}").format(name=re.sub(r"[^\w@-]+", " ", name).strip()), stems, 60))
    return [stem + ".xlsx" for stem in stems]
