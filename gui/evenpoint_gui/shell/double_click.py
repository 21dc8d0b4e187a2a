"""Offering to open saved work by a double-click. The system is never changed without asking."""

import sys

from PySide6.QtWidgets import QWidget

from evenpoint.base.i18n import _
from evenpoint_gui.desktop import file_type
from evenpoint_gui.widgets.dialogs import attempt, choose, inform


def register(parent: QWidget) -> None:
    """From the Help menu."""
    if attempt(parent, file_type.register):
        text = _("A double-click on an .evenpoint file now opens it. If you move the program, choose this again.")
        inform(parent, _with_menu(text, _("Evenpoint is now in the applications menu.")))


def offer_once(parent: QWidget) -> None:
    """After work was saved under a new name."""
    if not file_type.should_ask():
        return
    text = _("Your work is saved. Should a double-click on an .evenpoint file open it in Evenpoint?")
    text = _with_menu(text, _("This also adds Evenpoint to the applications menu."))
    reply = choose(parent, text, yes=_("Open by double-click"), no=_("Don't ask again"))
    if reply == "no" or not attempt(parent, file_type.register):
        file_type.decline()


def _with_menu(text: str, about_menu: str) -> str:
    """On Linux, one desktop entry does both."""
    return f"{text}\n\n{about_menu}" if sys.platform == "linux" else text
