"""Dealing a queue to several people, as the command and the Python call ask for it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.data.options import COUNT, NAME, OUTPUT, WHOLE, Option, listing, one_of
from evenpoint.project.snapshot import Snapshot
from evenpoint.report.writers.queue_workbook import deal_queue, usual_batch
from evenpoint.review import suspects
from evenpoint.review.queues import QUEUES

_QUEUES = [key for key, kind in QUEUES.items() if kind.subject == "corpus"]
DEALING_OPTIONS = {
    "people": Option(OUTPUT, N_("who gets a workbook"), listing("A,B,C", NAME)),
    "queue": Option(OUTPUT, N_("which documents; by default the likely wrong labels"), one_of(_QUEUES)),
    "top": Option(OUTPUT, N_("how many documents in all; by default at most 200"), COUNT),
    "overlap": Option(OUTPUT, N_("how many of them everybody gets, for measuring agreement"), WHOLE),
}


def deal(snapshot: Snapshot, values: Mapping[str, Any], folder: Path, sources: Iterable[Path]) -> list[Path]:
    """`values` are those of `DEALING_OPTIONS`, checked."""
    if not (corrections := snapshot.corrections()) or "people" not in values:
        raise Refusal(_("Dealing needs a corpus, and the people's names."), _("Name them with --people."))
    queue = snapshot.queue(values.get("queue", suspects.KEY))
    most = values.get("top") or max(usual_batch(queue, corrections), values.get("overlap", 0), len(values["people"]))
    if not len(queue):
        raise Refusal(queue.about)
    return deal_queue(queue, corrections, most, values["people"], values.get("overlap", 0), folder, sources)
