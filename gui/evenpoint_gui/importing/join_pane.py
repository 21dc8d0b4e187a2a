"""The choices that concern all files together."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QWidget

from evenpoint.base.i18n import N_, _
from evenpoint.data.inputs import Inputs
from evenpoint.joining.inspection import Inspection
from evenpoint.readers.columns.names import is_unnamed
from evenpoint_gui.importing.fields import titled
from evenpoint_gui.widgets.controls import STRETCH, Choice, ElidedLabel, column, label, set_properties

_JOINS = {"id": N_("On id"), "text": N_("On text"), "row": N_("Row by row")}
MISSING = {"wrong": N_("Count as errors"), "skip": N_("Leave out")}
_MOST_STRAYS = 30  # at a time; the next ones come up as these are mapped


class JoinPane(QScrollArea):
    inputs_chosen = Signal(Inputs)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.inputs = Inputs()
        self.join = Choice([(None, _("Automatic")), *((join, _(title)) for join, title in _JOINS.items())])
        self.missing = Choice([(None, _("Ask")), *((way, _(title)) for way, title in MISSING.items())])
        self.positive, self.splits, self.by = Choice(), Choice(), Choice()
        self.exact = QCheckBox(_("Tell labels apart by case"))
        self.exact.setToolTip(_("Keep apart labels that differ only in case, spaces or width."))
        self.strays: dict[str, Choice] = {}
        self._counts: dict[str, int] = {}
        self._fields = {
            self.join: titled(_("Join predictions to documents"), self.join),
            self.missing: titled(_("Documents without a prediction"), self.missing),
            self.splits: titled(_("Split"), self.splits),
            self.positive: titled(_("Positive class"), self.positive),
            self.by: titled(_("Column of runs or folds"), self.by),
        }
        self._grid, self._mapping = QGridLayout(), QWidget()
        self._grid.setSpacing(5)
        self._grid.setColumnStretch(0, 1)
        self._mapping.setLayout(
            column(label(_("Predicted labels that are no class"), "aside", wrap=True), self._grid, spacing=4)
        )
        inside = set_properties(QWidget(), objectName="page")
        inside.setLayout(
            column(*self._fields.values(), self.exact, self._mapping, STRETCH, spacing=10, margins=(0, 0, 4, 0))
        )
        self.setWidget(inside)
        for option in ("join", "missing", "positive", "splits", "by"):
            getattr(self, option).chosen.connect(partial(self._change, option))
        self.exact.clicked.connect(partial(self._change, "exact_labels"))

    def show_choices(self, inputs: Inputs, found: Inspection) -> None:
        self.inputs = inputs
        question = found.refusal.question if found.refusal else None
        asked = {question.option: question.choices} if question else {}
        automatic = (
            _("{choice} (automatic)").format(choice=found.positive)
            if found.positive and not inputs.positive
            else _("Automatic")
        )
        owners = dict.fromkeys([*(asked.get("positive") or found.two_classes), *filter(None, [inputs.positive])])
        splits = dict.fromkeys([*((name,) for name in found.splits), *filter(None, [inputs.splits])])
        free = [
            name
            for view in found.files.values()
            for name in view.cells
            if name not in view.roles and not is_unnamed(name)
        ]
        groups = dict.fromkeys([*free, *filter(None, [inputs.by])])
        self.positive.set_options([(None, automatic), *((name, name) for name in owners)])
        self.splits.set_options(
            [
                ((), _("All that have predictions") if inputs.predictions else _("All")),
                *((names, " + ".join(names)) for names in splits),
            ]
        )
        self.by.set_options([(None, _("None")), *((name, name) for name in groups)])
        joined = len(inputs.files) > 1
        for option, shown in {
            "join": joined or inputs.join,
            "missing": joined,
            "splits": splits,
            "positive": owners,
            "by": groups,
        }.items():
            getattr(self, option).set_value(getattr(inputs, option))
            self._fields[getattr(self, option)].setVisible(bool(shown))
        self.exact.setChecked(inputs.exact_labels)
        self._show_strays(found, asked.get("mapping", ()))

    def _show_strays(self, found: Inspection, asked: tuple[str, ...]) -> None:
        """A label stays listed once it was: with labels that are one off, all need mapping, not just the first."""
        mapping = dict(self.inputs.mapping)
        self._counts |= found.strays
        waiting = [name for name in dict.fromkeys([*asked, *found.strays]) if name not in mapping][:_MOST_STRAYS]
        for name in [*mapping, *waiting]:
            if name not in self.strays:
                self._add_stray(name)
        options = [(None, _("Keep")), ("", _("No prediction")), *((name, name) for name in found.classes)]
        for name, choice in self.strays.items():
            choice.set_options(options)
            choice.set_value(mapping.get(name))
        self._mapping.setVisible(bool(self.strays) and bool(mapping or waiting))

    def _add_stray(self, name: str) -> None:
        title, choice, line = ElidedLabel(), Choice(width=8), len(self.strays)
        title.setText(name)
        choice.setAccessibleName(name)
        choice.chosen.connect(partial(self._map, name))
        count = label(f"{self._counts[name]:,}" if self._counts.get(name) else "", "aside")
        for place, widget in enumerate((title, count, choice)):
            self._grid.addWidget(widget, line, place)
        self.strays[name] = choice

    def _map(self, name: str, to: str | None) -> None:
        mapping = {**dict(self.inputs.mapping), name: to}
        self._change("mapping", tuple((old, new) for old, new in mapping.items() if new is not None))

    def _change(self, option: str, value: Any) -> None:
        self.inputs_chosen.emit(replace(self.inputs, **{option: value}))
