"""Which metric should I use? The guide as a table, with the model that each answer would pick."""

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.guide import advice
from evenpoint.base.i18n import _, join_sentences
from evenpoint.report.blocks import Column, Table


def guide_table(analysis: Analysis) -> Table:
    rows = [(each, option) for each in advice(analysis) for option in each.options if option.leader is not None]
    columns = [
        Column(_("If"), [each.situation for each, _option in rows], "text", explain=lambda row: rows[row][0].reason),
        Column(_("Use"), [option.title for _each, option in rows], "text"),
        Column(_("Best"), [option.leader for _each, option in rows], "text"),
        Column(_("Value"), [option.value for _each, option in rows]),
    ]
    telling = dict.fromkeys(each for each, option in rows if each.suggested or option.metric.figure == "accuracy")
    return Table(
        "guide", _("Which metric should I use?"), columns, note=join_sentences(each.reason for each in telling)
    )
