"""What is open: the corpus, which part of it is evaluated, and the models."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QListWidgetItem, QWidget

from evenpoint.analysis.levels import depth
from evenpoint.base.i18n import _, ngettext
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.sample import is_sample
from evenpoint.data.settings import ALL_SPLITS
from evenpoint.report.sections.appendix import join_in_words
from evenpoint.report.sections.summary import corpus_name
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets import theme
from evenpoint_gui.widgets.controls import (
    STRETCH,
    Choice,
    ElidedLabel,
    button,
    column,
    label,
    name_list,
    set_properties,
    tooltip,
)
from evenpoint_gui.widgets.painting import mark


class Sidebar(QFrame):
    add_requested = Signal()
    reading_requested = Signal()
    export_requested = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        set_properties(self, objectName="sidebar")
        self.setFixedWidth(208)
        self._state = state
        self.name, self.facts = ElidedLabel("heading"), label(role="aside", wrap=True)
        self.split, self.level = Choice(width=8), Choice(width=8)
        self.split.chosen.connect(lambda split: state.change(split=split))
        self.level.chosen.connect(self._on_level)
        self._split, self._level = _titled(_("Evaluate"), self.split), _titled(_("Level"), self.level)

        self.models = name_list(_("Models"))
        self.models.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.models.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.models.itemChanged.connect(self._on_ticked)
        self.models.currentTextChanged.connect(lambda name: state.focus(model=name))
        self._remove = QAction(_("Remove this model's file"), self.models, shortcut=QKeySequence("Del"))
        self._remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._remove.triggered.connect(self._remove_model)
        self.models.addAction(self._remove)
        self.models.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        self.reading = button(_("How files are read…"), self.reading_requested.emit, "link")
        self.add = button(_("+ Add predictions"), self.add_requested.emit, "link")
        self.export = button(_("Export…"), self.export_requested.emit, "primary")
        corpus = column(
            label(_("CORPUS"), "caption"),
            self.name,
            self.facts,
            self._split,
            self._level,
            spacing=5,
            margins=(6, 0, 4, 12),
        )
        models = column(label(_("MODELS"), "caption"), margins=(6, 0, 0, 0))
        parts = corpus, models, self.models, self.add, STRETCH, self.reading, self.export
        layout = column(*parts, spacing=5, margins=(10, 14, 10, 10))
        layout.setStretchFactor(self.models, 100)  # it takes what its rows need before the gap gets any
        self.setLayout(layout)
        state.changed.connect(self.refresh)
        state.focus_changed.connect(self._show_focus)

    def refresh(self) -> None:
        if (analysis := self._state.analysis) is None:
            return
        loaded, corpus, settings = analysis.loaded, analysis.dataset.corpus, self._state.settings
        sample = corpus.source is not None and is_sample(corpus.source.path)
        self.name.setText(corpus_name(corpus))
        facts = [
            ngettext("{count:,} document", "{count:,} documents", len(corpus)).format(count=corpus.kept.sum())
            + " · "
            + ngettext("{count:,} class", "{count:,} classes", len(corpus.classes)).format(count=len(corpus.classes))
        ]
        if loaded.models and len(splits := analysis.evaluation.split_names) == 1:
            facts.append(_("Evaluated: {split} · {count:,}").format(split=splits[0], count=len(analysis.evaluation)))
        if (positive := analysis.evaluation.positive) is not None:
            facts.append(_("Positive class: {name}").format(name=analysis.evaluation.classes[positive][:60]))
        if any(choice.thresholds for choice in analysis.choices.values()):
            facts.append(_("Your thresholds are in use"))
        if sample:
            facts.append(_("Model-written and model-labelled"))
        self.facts.setText("\n".join(facts))

        splits = loaded.split_names
        by_default = [(None, _("Held-out documents"))] if loaded.models and "train" in splits else []
        every = ALL_SPLITS if by_default else None
        self.split.set_options([*by_default, (every, _("All splits")), *((name, name) for name in splits)])
        self.split.set_value(settings.split)
        self._split.setVisible(len(splits) > 1)
        levels = range(1, depth(loaded.classes))
        self.level.set_options(
            [(None, _("Leaves")), *((level, _("Level {level}").format(level=level)) for level in levels)]
        )
        self.level.set_value(settings.level)
        self._level.setVisible(bool(levels))
        self._list_models(loaded)

    def _list_models(self, loaded: Evaluation) -> None:
        self.models.blockSignals(True)
        if [self.models.item(index).text() for index in range(self.models.count())] != [
            model.name for model in loaded.models
        ]:
            self.models.clear()
            self.models.addItems([model.name for model in loaded.models])
        for colour, model in enumerate(loaded.models):
            item, hidden = self.models.item(colour), model.name in self._state.settings.hidden_models
            item.setIcon(_dot(colour))
            item.setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
            item.setToolTip(
                tooltip(f"{model.name}\n{model.source.path if model.source else ''}\n{join_in_words(model.join)}")
            )
        self.models.blockSignals(False)
        self.models.setMaximumHeight(max(self.models.sizeHintForRow(0), 0) * self.models.count() + 2)
        self.models.setMinimumHeight(min(self.models.maximumHeight(), 100))
        self.models.setVisible(bool(loaded.models))
        self._remove.setEnabled(len(self._state.inputs.files) > 1)
        self._show_focus()

    def _show_focus(self) -> None:
        result = self._state.analysis and self._state.analysis.result(self._state.model)
        if result and self._state.model not in self._state.settings.hidden_models:
            self.models.blockSignals(True)
            self.models.setCurrentRow(result.colour)
            self.models.blockSignals(False)

    def _on_level(self, level: int | None) -> None:
        if level != self._state.settings.level:  # thresholds set by hand stay, for the way back
            self._state.change(level=level, exclude=(), threshold_class=None)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        others = [name for name in self._state.settings.hidden_models if name != item.text()]
        self._state.change(
            hidden_models=(*others, *([] if item.checkState() == Qt.CheckState.Checked else [item.text()]))
        )

    def _remove_model(self) -> None:
        inputs, loaded = self._state.inputs, self._state.original
        if (
            loaded is not None
            and self.models.currentRow() >= 0
            and (source := loaded.models[self.models.currentRow()].source)
        ):
            self._state.open(
                replace(inputs, predictions=tuple(file for file in inputs.predictions if file.path != source.path))
            )


def _titled(title: str, control: QWidget) -> QWidget:
    control.setAccessibleName(title)
    group = QWidget()
    group.setLayout(column(label(title, "aside"), control, spacing=2, margins=(0, 4, 0, 0)))
    return group


def _dot(colour: int) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        mark(painter, QPointF(24, 24), theme.current().colour(colour), radius=15)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt tints it
    return icon
