"""The choices that concern all files together."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from evenpoint.base.i18n import N_, _
from evenpoint.data.inputs import Inputs
from evenpoint.data.splits import split_title
from evenpoint.joining.inspection import Inspection, with_mapping
from evenpoint.joining.questions import JOIN_TITLES, MISSING_TITLES
from evenpoint.report.sections.answers import abridged
from evenpoint_gui.widgets.controls import Choice, ElidedLabel, as_named, label, set_properties, title_above, tooltip
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row

_RULES = {"one": N_("Counts as wrong"), "first": N_("The first counts"), "last": N_("The last counts")}
_LONGEST_BESIDE = 14  # characters of a label on one line with its drop-down


def automatic_option(chosen: str | None) -> tuple[None, str]:
    return None, _("{choice} (automatic)").format(choice=chosen) if chosen else _("Automatic")


class JoinPane(QScrollArea):
    """The join, the split, the positive class and the like, and the labels that wait for a class."""

    inputs_chosen = Signal(Inputs)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.inputs = Inputs()
        self.join = Choice([(None, _("Automatic")), *((join, _(title)) for join, title in JOIN_TITLES.items())])
        self.missing = Choice([(None, _("Ask")), *((way, _(title)) for way, title in MISSING_TITLES.items())])
        self.answers = Choice([(rule, _(title)) for rule, title in _RULES.items()])
        self.positive, self.splits, self.by = Choice(), Choice(), Choice()
        self.exact = QCheckBox(_("Take labels as written"))
        self.exact.setToolTip(
            tooltip(_("Keep apart labels that differ only in case, spaces or width, and doubt none of them."))
        )
        self.strays: dict[str, Choice] = {}
        self._fields = {
            self.join: title_above(_("Join predictions to documents"), self.join),
            self.missing: title_above(_("Documents without a prediction"), self.missing),
            self.splits: title_above(_("Split"), self.splits),
            self.positive: title_above(_("Positive class"), self.positive),
            self.by: title_above(_("Column of runs or folds"), self.by),
            self.answers: title_above(_("An answer that names several classes"), self.answers),
        }
        self._lines = column(label(_("Predictions that are no class"), "aside", wrap=True), spacing=5)
        self._mapping = frame(self._lines)
        parts = *self._fields.values(), self.exact, self._mapping, STRETCH
        self.setWidget(frame(column(*parts, spacing=10, margins=(0, 0, 4, 0)), "page"))
        for option in ("join", "missing", "positive", "splits", "by", "answers"):
            getattr(self, option).chosen.connect(partial(self._change, option))
        self.exact.clicked.connect(lambda ticked: self._change("exact_labels", ticked))

    def show_choices(self, inputs: Inputs, found: Inspection) -> None:
        self.inputs = inputs
        owners = as_named([*(found.choices("positive") or found.two_classes), *filter(None, [inputs.positive])])
        splits = dict.fromkeys([*((name,) for name in found.splits), *filter(None, [inputs.splits])])
        groups = as_named([*found.free_columns, *filter(None, [inputs.by])])
        self.positive.set_options([automatic_option(None if inputs.positive else found.positive), *owners])
        every = _("All that have predictions") if inputs.predictions else _("All")
        self.splits.set_options([((), every), *((names, " + ".join(map(split_title, names))) for names in splits)])
        self.by.set_options([(None, _("None")), *groups])
        joined = len(inputs.files) > 1
        for option, shown in {
            "join": joined or inputs.join,
            "missing": joined,
            "splits": splits,
            "positive": owners,
            "by": groups,
            "answers": found.has_answers,
        }.items():
            getattr(self, option).set_value(getattr(inputs, option))
            self._fields[getattr(self, option)].setVisible(bool(shown))
        self.exact.setChecked(inputs.exact_labels)
        self._show_strays(found)

    def _show_strays(self, found: Inspection) -> None:
        """A label keeps its place, and the focus, while it and the others are mapped."""
        options = [(None, _("Keep")), ("", _("No prediction")), *as_named(found.classes)]
        for name in self.strays.keys() - found.strays.keys():
            cast(QWidget, self.strays.pop(name).parent()).deleteLater()
        for name, count in found.strays.items():
            choice = self.strays.get(name) or self._add_stray(name, count)
            choice.show_options(options, dict(self.inputs.mapping).get(name))
        self._mapping.setVisible(bool(self.strays))

    def _add_stray(self, name: str, count: int) -> Choice:
        choice, line, counted = Choice(width=6, name=name), QWidget(), label(f"{count:,}" if count else "", "aside")
        choice.chosen.connect(lambda to: self.inputs_chosen.emit(with_mapping(self.inputs, name, to)))
        if len(name) > _LONGEST_BESIDE:  # answers begin alike, so a cut one would say nothing
            title = set_properties(label(abridged(name), wrap=True), toolTip=tooltip(name), minimumWidth=1)
            line.setLayout(column(title, row(counted, STRETCH, choice), spacing=2, margins=(0, 4, 0, 4)))
        else:
            line.setLayout(row(title := ElidedLabel(text=name), counted, choice, spacing=5, grows=title))
        self._lines.addWidget(line)
        self.strays[name] = choice
        return choice

    def _change(self, option: str, value: Any) -> None:
        self.inputs_chosen.emit(replace(self.inputs, **{option: value}))
