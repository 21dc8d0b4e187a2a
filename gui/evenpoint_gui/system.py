"""What Qt needs from the system, checked before Qt aborts over it."""

import ctypes
import os
import sys

from evenpoint.errors import Refusal
from evenpoint.i18n import _

# Library: its package on Debian and Ubuntu.
_TO_DRAW = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_A_WINDOW = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def require_qt(window: bool) -> None:
    if sys.platform != "linux":
        return
    on_x11 = window and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb" and not os.environ.get("WAYLAND_DISPLAY")
    needed = _TO_DRAW | _FOR_A_WINDOW if on_x11 else _TO_DRAW
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        message = _("System libraries are missing. On Debian or Ubuntu, run: sudo apt install {packages}")
        raise Refusal(message.format(packages=" ".join(missing)))
    if on_x11 and not os.environ.get("DISPLAY"):
        raise Refusal(_("There is no display to open a window on. “evenpoint report” needs none."))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
