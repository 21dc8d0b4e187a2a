"""A control under its title."""

from PySide6.QtWidgets import QLayout, QWidget

from evenpoint_gui.widgets.controls import column, label


def titled(title: str, control: QWidget, beside: QLayout | None = None) -> QWidget:
    """`beside` is a layout that holds the control, where it has company."""
    control.setAccessibleName(title)
    field = QWidget()
    field.setLayout(column(label(title, "aside"), beside or control, spacing=2))
    return field
