"""A list of documents as a table, to be copied."""

from evenpoint.analysis.listing import Listing
from evenpoint.base import progress
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _, pgettext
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
    if len(listing) > MOST_COPIED:
        raise Refusal(
            _("At most {count:,} documents can be copied. Narrow the list down first.").format(count=MOST_COPIED)
        )
    columns = []
    for field in listing.fields:
        values = []
        for index in range(len(listing)):
            progress.step()
            values.append(getattr(listing, field)(index))
        columns.append(Column(_(TITLES[field]), values, "number" if field == "score" else "text"))
    return Table("documents", pgettext("pane", "Documents"), columns)
