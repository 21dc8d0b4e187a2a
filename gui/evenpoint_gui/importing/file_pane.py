"""How one file is read."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.joining.inspection import FileView, Inspection, with_column_class, with_layout, with_role
from evenpoint.readers.columns.label_column import SEPARATORS
from evenpoint.readers.formats.class_order import class_names_in
from evenpoint_gui.importing.fields import titled
from evenpoint_gui.importing.preview import Preview
from evenpoint_gui.session.worker import Worker
from evenpoint_gui.widgets.controls import STRETCH, Choice, Segments, button, column, row, set_properties, tell
from evenpoint_gui.widgets.dialogs import ask_for_files

WHOLE = "\x1f"  # a separator that no label holds
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GBK",
    "big5": "Big5",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
    "utf-16-le": "UTF-16 LE",
}


class FilePane(QWidget):
    reading_chosen = Signal(Reading)
    kind_chosen = Signal(object)  # whether it is the corpus

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._reading, self._view = worker, Reading(), FileView()
        self._in_order: tuple[str, ...] = ()
        self.kind = Segments([(True, _("Corpus")), (False, _("Predictions"))])
        self.encoding, self.sheet, self.separator = Choice(width=16), Choice(width=8), Choice(width=8)
        self.header = Choice([(True, _("Column names")), (False, _("A document"))], width=10)
        self.preview = Preview()
        self.classes = QLineEdit(placeholderText=_("Only needed for numbered labels and unnamed scores"))
        self.in_order = button(_("In alphabetical order"), lambda: self._change(classes=self._in_order), "link")
        self.in_order.setToolTip(_("The corpus's classes, in the order in which scikit-learn numbers them."))
        self.from_file = button(_("From a file…"), self._choose_class_list, "link")

        self._fields = {
            self.encoding: titled(_("Encoding"), self.encoding),
            self.sheet: titled(_("Sheet"), self.sheet),
            self.header: titled(_("The first row is"), self.header),
            self.separator: titled(_("Label separator"), self.separator),
        }
        card = set_properties(QFrame(), objectName="card")
        card.setLayout(column(self.preview, margins=(4, 4, 4, 4)))
        names = titled(_("Class names, counted from 0"), self.classes, row(self.classes, self.in_order, self.from_file))
        options = row(titled(_("This file holds"), self.kind), *self._fields.values(), STRETCH, spacing=12)
        self.setLayout(column(options, card, names, spacing=10))

        self.kind.chosen.connect(self.kind_chosen)
        for option, choice in (("encoding", self.encoding), ("sheet", self.sheet), ("header", self.header)):
            choice.chosen.connect(partial(self._lay_out, option))
        self.separator.chosen.connect(lambda mark: self._change(label_separator=mark))
        self.classes.editingFinished.connect(self._take_typed_classes)
        self.preview.role_chosen.connect(lambda *chosen: self._emit(with_role(self._reading, self._view, *chosen)))
        self.preview.class_chosen.connect(
            lambda *chosen: self._emit(with_column_class(self._reading, self._view, *chosen))
        )

    def show_file(
        self, reading: Reading, view: FileView, is_corpus: bool, found: Inspection, sheets: tuple[str, ...]
    ) -> None:
        self._reading, self._view, self._in_order = reading, view, found.sorted_classes
        alone = len(found.files) == 1 and not view.fixed  # then it may hold predictions beside its gold labels
        self.kind.set_value(is_corpus)
        source = view.source
        detected = source.encoding.removesuffix("-sig") if source and source.encoding else None
        encodings = _ENCODINGS | {name: _ENCODINGS.get(name, name) for name in [reading.encoding] if name}
        automatic = (
            _("{choice} (automatic)").format(choice=_ENCODINGS.get(detected, detected))
            if detected and not reading.encoding
            else _("Automatic")
        )
        self.encoding.set_options([(None, automatic), *encodings.items()])
        self.encoding.set_value(reading.encoding)
        sheet = source.sheet if source else None
        self.sheet.set_options([*([] if sheet else [(None, _("Automatic"))]), *((name, name) for name in sheets)])
        self.sheet.set_value(sheet)
        self.header.set_value(view.has_header)
        marks = dict.fromkeys([*SEPARATORS, "/", "+", " ", *filter(None, [reading.label_separator])])
        titles = {" ": _("Space"), WHOLE: _("None")}
        self.separator.set_options(
            [(None, _("Automatic")), *((mark, titles.get(mark, mark)) for mark in {WHOLE: None} | marks)]
        )
        self.separator.set_value(reading.label_separator)
        for control, shown in (
            (self.encoding, bool(detected) or not (source or sheets)),
            (self.sheet, len(sheets) > 1),
            (self.header, view.has_lines),
            (self.separator, bool(source) and not view.fixed and not view.matrix),
        ):
            self._fields[control].setVisible(shown)
        self.preview.show_file(view, found.classes, reading.classes, predicts=not is_corpus or alone)
        if not self.classes.isModified():
            self.classes.setText(", ".join(reading.classes) if all(reading.classes) else "")
            self.classes.setCursorPosition(0)
        self.in_order.setVisible(bool(found.classes) and not is_corpus)

    def _emit(self, reading: Reading) -> None:
        if reading != self._reading:
            self._reading = reading
            self.reading_chosen.emit(reading)

    def _change(self, **changes: Any) -> None:
        self._emit(replace(self._reading, **changes))

    def _lay_out(self, option: str, value: object) -> None:
        self._emit(with_layout(self._reading, **{option: value}))

    def _take_typed_classes(self) -> None:
        if self.classes.isModified():
            self.classes.setModified(False)
            typed = self.classes.text().replace("，", ",").strip(", ")
            self._change(classes=tuple(name.strip() for name in typed.split(",")) if typed else ())

    def _choose_class_list(self) -> None:
        for path in ask_for_files(self, _("Open a list of class names"))[:1]:
            self._worker.submit(
                "class list",
                partial(class_names_in, path),
                lambda names: self._change(classes=names),
                lambda refusal: tell(self, refusal.cause),
            )
