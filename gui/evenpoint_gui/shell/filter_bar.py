"""The bar above the tabs, in which a filter is built by clicking, and kept as a slice."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QMenu, QSizePolicy, QWidget

from evenpoint.analysis.filtering import conditions_in_words, offered_fields, offered_values
from evenpoint.base.i18n import _, join_names
from evenpoint.data.evaluation import Evaluation
from evenpoint.data.filters import OPERATORS, TEXT, Condition
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import Choice, button, label, menu_button, set_look, set_properties, tooltip
from evenpoint_gui.widgets.dialogs import ask_for_text
from evenpoint_gui.widgets.layouts import STRETCH, Panel, empty_layout, frame, row

WIDEST_CHIP = 230  # pixels of text


class FilterBar(Panel):
    """Shows each condition as a chip, which a click removes. It is tinted while a filter is on."""

    def __init__(self, state: State) -> None:
        super().__init__("filter")
        self.setFixedHeight(36)
        self._state = state
        self.words = QLineEdit(placeholderText=_("Filter by words, then Enter"))
        self.words.setAccessibleName(_("Filter by words"))
        self.words.setFixedWidth(200)
        self.words.returnPressed.connect(self._add_words)
        self.add = button(_("+ Condition"), self._ask, "link")
        self.chips = row(spacing=6)
        self._chip_room = frame(row(self.chips, STRETCH))
        self._chip_room.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.count = label(role="title")
        self.keep = button(_("Keep as a slice…"), self._keep, "link")
        self.clear = button(_("Clear"), lambda: state.change(where=()), "link")
        self._menu = QMenu(self)
        self.slices = menu_button(_("Slices"), self._menu, "link")
        self._menu.aboutToShow.connect(self._list_slices)
        parts = self.words, self.add, self._chip_room, self.count, self.keep, self.slices, self.clear
        self.setLayout(row(*parts, spacing=6, margins=(14, 3, 10, 3), grows=self._chip_room))
        state.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if (analysis := self._state.analysis) is None:
            return
        where, slices = analysis.settings.where, analysis.settings.slices
        empty_layout(self.chips)
        for condition, words in zip(where, conditions_in_words(analysis.loaded, where), strict=True):
            short = self.fontMetrics().elidedText(" ".join(words.split()), Qt.TextElideMode.ElideMiddle, WIDEST_CHIP)
            chip = button(f"{short.replace('&', '&&')}  ×", partial(self._remove, condition), "chip")
            chip.setToolTip(tooltip(_("{condition}. Click to remove this condition.").format(condition=words)))
            chip.setMinimumWidth(40)
            self.chips.addWidget(chip)
        self.count.setText(_("{count:,} of {total:,}").format(count=analysis.size, total=analysis.dataset.size))
        self.words.setVisible(analysis.loaded.corpus.texts is not None)
        for control in (self.count, self.clear):
            control.setVisible(bool(where))
        self.keep.setVisible(bool(where) and where not in dict(slices).values())
        self.slices.setVisible(bool(slices))
        set_look(self, "active", bool(where))

    def _narrow(self, condition: Condition) -> None:
        self._state.change(where=tuple(dict.fromkeys((*self._state.settings.where, str(condition)))))

    def _remove(self, condition: str) -> None:
        self._state.change(where=tuple(each for each in self._state.settings.where if each != condition))
        self.add.setFocus()

    def _add_words(self) -> None:
        if words := self.words.text().strip():
            self.words.clear()
            self._narrow(Condition(TEXT, "~", words))

    def _ask(self) -> None:
        if analysis := self._state.analysis:
            popup = ConditionPopup(self._state, analysis.untuned, self)
            popup.made.connect(self._narrow)
            popup.move(self.add.mapToGlobal(QPoint(0, self.add.height() + 4)))
            popup.show()
            popup.field.setFocus()

    def _keep(self) -> None:
        if analysis := self._state.analysis:
            where = analysis.settings.where
            suggested = join_names(conditions_in_words(analysis.loaded, where))
            prompt = _("Groups will compare these documents with the rest, under this name:")
            if (name := ask_for_text(self, _("Keep as a slice"), prompt, suggested)) is not None:
                slices = dict(self._state.settings.slices) | {name or suggested: where}
                self._state.change(slices=tuple(slices.items()), where=())
                self._state.wants_tab.emit("groups" if analysis.results else "dataset")

    def _list_slices(self) -> None:
        slices = self._state.settings.slices
        self._menu.clear()
        for name, where in slices:
            self._menu.addAction(name.replace("&", "&&"), partial(self._state.change, where=where))
        self._menu.addSeparator()
        forget = self._menu.addMenu(_("Forget a slice"))
        for name, _where in slices:
            others = tuple(each for each in slices if each[0] != name)
            forget.addAction(name.replace("&", "&&"), partial(self._state.change, slices=others))


class ConditionPopup(QFrame):
    """Asks for a column, a relation and a value."""

    made = Signal(Condition)

    def __init__(self, state: State, evaluation: Evaluation, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        set_properties(self, objectName="popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._evaluation, self._fields = state, evaluation, offered_fields(evaluation)
        self.field = Choice([(name, field.title) for name, field in self._fields.items()], width=14, name=_("Column"))
        self.operator = Choice(name=_("Relation"))
        self.value = QComboBox(editable=True, minimumContentsLength=18, maxVisibleItems=20)
        self.value.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.value.setAccessibleName(_("Value"))
        self.ok = button(_("Add"), self._accept, "primary")
        self.setLayout(row(self.field, self.operator, self.value, self.ok, margins=(10, 10, 10, 10)))
        self.field.chosen.connect(self._offer)
        if typing := self.value.lineEdit():
            typing.returnPressed.connect(self._accept)
        self.destroyed.connect(lambda: state.worker.withdraw("values"))
        self._offer(self.field.value)

    def _offer(self, name: str) -> None:
        self.operator.show_options([(sign, _(OPERATORS[sign])) for sign in self._fields[name].operators], None)
        self.value.clear()
        self._state.worker.submit("values", partial(offered_values, self._evaluation, name), self.value.addItems)

    def _accept(self) -> None:
        operator, value = self.operator.value, self.value.currentText()
        if not value and operator not in ("=", "!="):  # only a cell can be empty
            self.value.setFocus()
        elif self.isVisible():
            self.made.emit(Condition(self.field.value, operator, value))
            self.close()
