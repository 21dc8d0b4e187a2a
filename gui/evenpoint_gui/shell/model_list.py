"""The sidebar's models and systems: ticking, renaming, regrouping and removing them."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from evenpoint.analysis.analysis import Analysis
from evenpoint.analysis.naming import with_model_renamed, with_runs_moved
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.evaluation import model_title
from evenpoint.data.run_names import runs_by_system
from evenpoint.data.settings import Settings
from evenpoint.report.sections.appendix import join_in_words
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import add_action, set_properties, tooltip
from evenpoint_gui.widgets.dialogs import ask_for_text
from evenpoint_gui.widgets.painting import dot_icon

MODELS = Qt.ItemDataRole.UserRole  # the names of those that a row stands for
SYSTEM = Qt.ItemDataRole.UserRole + 1  # its name, on the row that heads a system's runs


class ModelList(QListWidget):
    """A row for each system. Its runs are listed below it while one of them is in focus."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        set_properties(self, accessibleName=_("Models"), objectName="names")
        self.ensurePolished()  # rows laid out before the style sheet applies would overlap
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rename = self._action(_("Rename…"), "F2", self._ask_for_name)
        self.regroup = self._action(_("Count as a run of…"), "", self._ask_for_system)
        self.remove = self._action(_("Remove"), "Del", self._remove_model)
        self.itemChanged.connect(self._on_ticked)
        self.itemDoubleClicked.connect(self.rename.trigger)
        self.currentItemChanged.connect(lambda item, _before: state.focus(model=item and item.data(MODELS)[0]))
        state.focus_changed.connect(self._show_focus)

    def show_models(self, analysis: Analysis) -> None:
        models, hidden = {model.name: model for model in analysis.evaluation.models}, self._state.settings.hidden_models
        rows: list[tuple[str, list[str], str | None, int | None]] = []
        for colour, (system, runs) in enumerate(runs_by_system(analysis.systems).items()):
            title = ngettext("{system} · {count} run", "{system} · {count} runs", len(runs))
            if runs != [system]:
                rows.append((title.format(system=system, count=len(runs)), runs, system, colour))
            rows += [(model_title(name), [name], None, colour if runs == [system] else None) for name in runs]
        self.blockSignals(True)
        if [item.text() for item in self._items()] != [row[0] for row in rows]:
            self.clear()
            self.addItems([row[0] for row in rows])
        for item, (title, names, system_name, dot) in zip(self._items(), rows, strict=True):
            item.setData(MODELS, names)
            item.setData(SYSTEM, system_name)
            item.setIcon(dot_icon(dot))
            ticks = {Qt.CheckState.Unchecked if name in hidden else Qt.CheckState.Checked for name in names}
            item.setCheckState(ticks.pop() if len(ticks) == 1 else Qt.CheckState.PartiallyChecked)
            model = models[names[0]]
            about = [str(model.source.path), join_in_words(model.join)] if model.source and not system_name else names
            about = [_("Evenpoint's own text model, as a baseline")] if model.built_in else about
            item.setToolTip(tooltip("\n".join([title, *about])))
        self.blockSignals(False)
        self.setVisible(bool(rows))
        self.remove.setEnabled(len(self._state.inputs.files) > 1 or self._state.settings.built_in)
        self._show_focus()

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(index) for index in range(self.count())]

    def _action(self, title: str, keys: str, act: Callable[[Analysis, QListWidgetItem], None]) -> QAction:
        def on_current() -> None:
            if self._state.analysis and self.currentItem():
                act(self._state.analysis, self.currentItem())

        return add_action(self, title, on_current, keys)

    def _show_focus(self) -> None:
        if (analysis := self._state.analysis) is None:
            return
        result = analysis.result(self._state.model)
        focus = self._state.model if self._state.model in analysis.systems else result and result.name
        self.blockSignals(True)
        for item in self._items():
            name = item.data(MODELS)[0]
            system = analysis.systems.get(name)
            item.setHidden(not item.data(SYSTEM) and system not in (name, analysis.systems.get(focus or "")))
        if not (self.currentItem() and focus == self.currentItem().data(MODELS)[0]):
            self.setCurrentRow(next((self.row(each) for each in self._items() if each.data(MODELS) == [focus]), -1))
        self.blockSignals(False)
        listed = sum(not item.isHidden() for item in self._items())
        self.setMaximumHeight(max(self.sizeHintForRow(0), 0) * listed + 2)
        self.setMinimumHeight(min(self.maximumHeight(), 100))

    def _on_ticked(self, item: QListWidgetItem) -> None:
        others = [name for name in self._state.settings.hidden_models if name not in item.data(MODELS)]
        unticked = [] if item.checkState() == Qt.CheckState.Checked else item.data(MODELS)
        self._state.change(hidden_models=(*others, *unticked))

    def _ask_for_name(self, analysis: Analysis, item: QListWidgetItem) -> None:
        models, system = item.data(MODELS), item.data(SYSTEM)
        name = ask_for_text(self, _("Rename"), _("New name:"), system or models[0])
        if name and system:
            self._change(with_runs_moved(self._state.settings, analysis.systems, models, name))
        elif name:
            self._change(with_model_renamed(self._state.settings, analysis.systems, models[0], name))
            self._state.model = name

    def _ask_for_system(self, analysis: Analysis, item: QListWidgetItem) -> None:
        models, systems = item.data(MODELS), analysis.systems
        question = _("Choose a system, or type a new name. Left empty, each model stands alone.")
        system = ask_for_text(self, _("Count as a run of"), question, systems[models[0]], [*runs_by_system(systems)])
        if system is not None:
            self._change(with_runs_moved(self._state.settings, systems, models, system))

    def _change(self, settings: Settings) -> None:
        self._state.change(**vars(settings))

    def _remove_model(self, analysis: Analysis, item: QListWidgetItem) -> None:
        models = [model for model in analysis.evaluation.models if model.name in item.data(MODELS)]
        if any(model.built_in for model in models):
            self._state.change(built_in=False)
        elif len(self._state.inputs.files) > 1 and (paths := [model.source.path for model in models if model.source]):
            self._state.open(self._state.snapshot.setup.without(*paths).inputs)
