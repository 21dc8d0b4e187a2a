"""The slices that the user has kept, each against the rest of the documents."""

import numpy as np

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.filtering import conditions_in_words
from evenpoint.analysis.result import Result
from evenpoint.analysis.selections import of_group
from evenpoint.analysis.slices import compare_slices
from evenpoint.base.i18n import _, join_names
from evenpoint.data.finding import Selection
from evenpoint.report.blocks import Column, Table


def slices_tables(analysis: Analysis, results: tuple[Result, ...]) -> list[Table]:
    """A table for each of these models, if there are slices."""
    return [_table(analysis, result) for result in results if analysis.settings.slices]


def _table(analysis: Analysis, result: Result) -> Table:
    slices, found = analysis.settings.slices, compare_slices(analysis, result)
    metric = next((each.metric for each in found if each), analysis.metric)
    figures = np.full((len(found), 5), np.nan)
    for row, each in enumerate(found):
        if each:
            figures[row] = each.inside.value(metric), each.rest.value(metric), each.difference, *each.interval
    low, high = (metric.sign * figures[:, 3:]).T[:: int(metric.sign)]
    verdicts = np.select([np.isnan(low), high < 0, low > 0], ["", _("worse"), _("better")], _("may be chance"))
    conditions = [join_names(conditions_in_words(analysis.evaluation, where)) for _name, where in slices]
    columns = [
        Column(_("Slice"), [name for name, _where in slices], "text", explain=conditions.__getitem__),
        Column(_("Documents"), np.array([len(each.inside.evaluation) if each else np.nan for each in found]), "count"),
        Column(metric.title(analysis.settings.beta), figures[:, 0]),
        Column(_("On the rest"), figures[:, 1]),
        Column(_("Difference"), figures[:, 2], "change", figures[:, 3:]),
        Column(_("Against the rest"), verdicts.tolist(), "text"),
        Column(_("Conditions"), conditions, "text"),
    ]

    def documents(row: int, column: int) -> Selection | None:
        each = found[row]
        return of_group(each.inside, slices[row][0], only_errors=column == 2) if each else None

    note = "" if all(found) else _("A dash: the slice holds none of the evaluated documents, or all of them.")
    title = _("Your slices: {model}").format(model=result.title)
    return Table(f"slices-{result.colour + 1}", title, columns, note, documents)
