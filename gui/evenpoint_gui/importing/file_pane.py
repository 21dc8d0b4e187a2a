"""How one file is read."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.joining.inspection import FileView, Inspection, with_column_class, with_layout, with_role
from evenpoint.readers.columns.label_column import SEPARATORS
from evenpoint.readers.formats.class_list import class_names_in
from evenpoint.readers.io.encoding import ENCODINGS, title_of
from evenpoint_gui.importing.join_pane import automatic_option
from evenpoint_gui.importing.preview import Preview
from evenpoint_gui.session.worker import Worker
from evenpoint_gui.widgets.controls import Choice, Segments, as_named, button, set_properties, title_above, tooltip
from evenpoint_gui.widgets.dialogs import ask_for_files, tell
from evenpoint_gui.widgets.layouts import STRETCH, column, frame, row

WHOLE = "\x1f"  # a separator that no label holds


class FilePane(QWidget):
    """The first rows of one file, and the choices that concern it alone."""

    reading_chosen = Signal(Reading)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._reading, self._view = worker, Reading(), FileView()
        self._in_order: tuple[str, ...] = ()
        self.kind = Segments([(True, _("Corpus")), (False, _("Predictions"))])
        self.encoding, self.sheet, self.separator = Choice(width=16), Choice(width=8), Choice(width=8)
        self.header = Choice([(True, _("Column names")), (False, _("A document"))], width=10)
        self.cell_separator = set_properties(QLineEdit(placeholderText=_("Automatic")), maximumWidth=110)
        self.cell_separator.setToolTip(
            tooltip(_("What stands between the cells of a line, such as _!_, tab or space."))
        )
        self.only = set_properties(QLineEdit(placeholderText=_("Automatic")), maximumWidth=220)
        self.only.setToolTip(tooltip(_("The files to read, such as train.csv,test.csv or *.tsv.")))
        self.answer_field = Choice(width=8)
        self.preview = Preview()
        self.classes = QLineEdit(placeholderText=_("For numbered labels and unnamed scores"))
        self.in_order = button(_("In alphabetical order"), lambda: self._change(classes=self._in_order), "link")
        self.in_order.setToolTip(_("The corpus's classes, in the order in which scikit-learn numbers them."))
        self.from_file = button(_("From a file…"), self._choose_class_list, "link")

        self._fields: dict[QWidget, QWidget] = {
            self.encoding: title_above(_("Encoding"), self.encoding),
            self.sheet: title_above(_("Sheet"), self.sheet),
            self.header: title_above(_("The first row is"), self.header),
            self.cell_separator: title_above(_("Between cells"), self.cell_separator),
            self.only: title_above(_("Files to read"), self.only),
            self.separator: title_above(_("Label separator"), self.separator),
            self.answer_field: title_above(_("Field of the answers"), self.answer_field),
        }
        card = frame(column(self.preview, margins=(4, 4, 4, 4)), "card")
        names = title_above(_("Class names, in order"), self.classes, self.in_order, self.from_file)
        fields = list(self._fields.values())
        options = row(title_above(_("This file holds"), self.kind), *fields[:4], STRETCH, spacing=12)
        labels = row(*fields[4:], names, spacing=12, grows=names)
        self.setLayout(column(options, card, labels, spacing=10))

        for option, choice in (("encoding", self.encoding), ("sheet", self.sheet), ("header", self.header)):
            choice.chosen.connect(partial(self._lay_out, option))
        self.separator.chosen.connect(lambda mark: self._change(label_separator=mark))
        self.answer_field.chosen.connect(lambda name: self._change(answer_field=name))
        for option, typed in (("separator", self.cell_separator), ("only", self.only)):
            typed.editingFinished.connect(partial(self._take_typed, option, typed))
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
        detected = source.encoding if source else None
        encodings = ENCODINGS | {name: title_of(name) for name in [reading.encoding] if name}
        automatic = automatic_option(title_of(detected) if detected and not reading.encoding else None)
        self.encoding.show_options([automatic, *encodings.items()], reading.encoding)
        sheet = source.sheet if source else None
        self.sheet.show_options([*([] if sheet else [(None, _("Automatic"))]), *as_named(sheets)], sheet)
        self.header.set_value(view.has_header)
        marks = dict.fromkeys([*SEPARATORS, "/", "+", " ", *filter(None, [reading.label_separator])])
        titles = {" ": _("Space"), WHOLE: _("None")}
        separators = [(mark, titles.get(mark, mark)) for mark in {WHOLE: None} | marks]
        self.separator.show_options([(None, _("Automatic")), *separators], reading.label_separator)
        self.cell_separator.setText(reading.separator or "")
        self.only.setText(reading.only or "")
        fields = [*found.choices("answer_field"), *filter(None, [reading.answer_field])]
        self.answer_field.show_options([(None, _("Automatic")), *as_named(fields)], reading.answer_field)
        for control, shown in (
            (self.cell_separator, view.has_separator or not (source or sheets)),
            (self.only, view.has_files or bool(found.question and found.question.option == "only")),
            (self.answer_field, bool(fields)),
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

    def _take_typed(self, option: str, typed: QLineEdit) -> None:
        if typed.isModified():
            self._lay_out(option, typed.text() or None)

    def _take_typed_classes(self) -> None:
        if self.classes.isModified():
            self.classes.setModified(False)
            typed = self.classes.text().replace("，", ",").strip(", ")
            self._change(classes=tuple(name.strip() for name in typed.split(",")) if typed else ())

    def _choose_class_list(self) -> None:
        for path in ask_for_files(self, _("Open a list of class names"))[:1]:
            self._worker.submit(
                "class list",
                partial(class_names_in, path, self._reading.encoding),
                lambda names: self._change(classes=names),
                lambda refusal: tell(self, refusal.cause),
            )
