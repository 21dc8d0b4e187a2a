"""What Qt needs from the system, checked before Qt aborts over it."""

import ctypes
import os
import sys

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _

# Library: its package on Debian and Ubuntu. A test compares these with what Qt links.
TO_DRAW = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
ON_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
ON_WAYLAND = {"libwayland-client.so.0": "libwayland-client0", "libwayland-cursor.so.0": "libwayland-cursor0"}


def require_qt(window: bool) -> None:
    if sys.platform != "linux":
        return
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    platform = (os.environ.get("QT_QPA_PLATFORM") or usual) if window else "offscreen"
    needed = TO_DRAW | {"xcb": ON_X11, "wayland": ON_WAYLAND}.get(platform, {})
    if missing := {package for library, package in needed.items() if not _loads(library)}:
        message = _("System libraries are missing. On Debian or Ubuntu, run: sudo apt install {packages}")
        raise Refusal(message.format(packages=" ".join(sorted(missing))))
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise Refusal(_("There is no display to open a window on. “evenpoint report” needs none."))
    _reach_fcitx()


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _reach_fcitx() -> None:
    """PySide has no plugin for Fcitx, the usual way to type Chinese. Fcitx 5 also answers as IBus's portal."""
    if os.environ.get("QT_IM_MODULE", "").startswith("fcitx"):
        os.environ.update(QT_IM_MODULE="ibus", IBUS_USE_PORTAL="1")


if __name__ == "__main__":  # before the tests, which would fail on importing Qt
    try:
        require_qt(window=False)
    except Refusal as refusal:
        sys.exit(str(refusal))
