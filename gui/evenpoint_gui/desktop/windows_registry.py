"""Telling Windows which program opens saved work. The keys are the user's own, so it needs no administrator."""

import ctypes
import sys
import winreg
from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.project import SUFFIX

assert sys.platform == "win32"  # for mypy

CLASSES = r"Software\Classes"
_FILE_TYPE = "Evenpoint.Work"
_SHCNE_ASSOCCHANGED = 0x08000000


def install(program: Path) -> None:
    values = {
        _FILE_TYPE: _("Evenpoint work"),
        rf"{_FILE_TYPE}\DefaultIcon": f'"{program}",0',
        rf"{_FILE_TYPE}\shell\open\command": f'"{program}" "%1"',
        SUFFIX: _FILE_TYPE,  # last, so that it never leads to half an entry
    }
    try:
        for key, value in values.items():
            winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{CLASSES}\{key}", winreg.REG_SZ, value)
    except OSError as error:
        raise Refusal(_("Windows did not allow the change: {cause}").format(cause=error.strerror)) from error
    ctypes.windll.shell32.SHChangeNotify(_SHCNE_ASSOCCHANGED, 0, None, None)  # or Explorer notices at the next login
