"""Putting the classes in order, and saying that they are a scale."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from evenpoint.analysis.analysis import Analysis
from evenpoint.base.i18n import _
from evenpoint.data.class_order import SORTINGS, suggested_order
from evenpoint_gui.session.state import State
from evenpoint_gui.widgets.controls import button, label
from evenpoint_gui.widgets.dialogs import Dialog
from evenpoint_gui.widgets.layouts import STRETCH, row
from evenpoint_gui.widgets.ordering import OrderList


class ClassOrderDialog(Dialog):
    """The classes as a list to rearrange."""

    def __init__(self, state: State, analysis: Analysis, parent: QWidget) -> None:
        super().__init__(parent, _("Order of the classes"))
        self._state, self._corpus = state, analysis.ordered.corpus
        self.classes = OrderList(self.windowTitle(), suggested_order(analysis.ordered, analysis.settings.class_order))
        titles = {"name": _("By name"), "pinyin": _("By pinyin"), "size": _("By size")}
        self.sort = {key: button(title, partial(self._sort, key), "link") for key, title in titles.items()}
        self.scale = QCheckBox(_("They are steps on a scale, the lowest first"))
        self.scale.setChecked(analysis.settings.ordered)
        about = label(_("As with one to five stars: a near miss then counts less than a far one."), "aside", wrap=True)
        about_order = label(_("Every table and chart keeps this order. Drag a class to move it."), wrap=True)
        scale = [] if analysis.evaluation.multi_label else [self.scale, about]
        sorting = row(*self.sort.values(), STRETCH)
        self.arrange(about_order, sorting, self.classes, *scale, self.make_buttons())
        self.accepted.connect(self._apply)
        self.finished.connect(lambda: state.worker.withdraw("order"))
        self.resize(440, 520)

    def _sort(self, key: str) -> None:
        self._state.worker.submit("order", partial(SORTINGS[key], self._corpus), self._show)

    def _show(self, names: list[str]) -> None:
        self.classes.list.clear()
        self.classes.list.addItems(names)

    def _apply(self) -> None:
        settings, ordered = self._state.settings, self.scale.isChecked()
        metric = settings.metric if ordered == settings.ordered else None
        self._state.change(class_order=self.classes.names, ordered=ordered, metric=metric)
