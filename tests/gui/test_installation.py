"""What Evenpoint asks of the system, and owes to others."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QLibraryInfo

from evenpoint.base.errors import Refusal
from evenpoint_gui.desktop import system
from evenpoint_resources.licences import dependencies, notices

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux leaves this to the program")
PYTHON_NEEDS_THEM_TOO = ("ld-linux", "libc.", "libdl.", "libgcc_s.", "libm.", "libpthread.", "libstdc++.", "libz.")


def linked_from_the_system(binary):
    qt_libraries = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.LibrariesPath))
    lines = subprocess.check_output(["readelf", "--dynamic", binary], encoding="utf-8").splitlines()
    found = set()
    for name in (line.partition("[")[2].rstrip("]") for line in lines if "(NEEDED)" in line):
        if (qt_libraries / name).exists():
            found |= linked_from_the_system(qt_libraries / name)
        elif not name.startswith(PYTHON_NEEDS_THEM_TOO):
            found.add(name)
    return found


@on_linux
@pytest.mark.skipif(not shutil.which("readelf"), reason="needs binutils")
@pytest.mark.parametrize(
    ("plugin", "listed"), [("offscreen", {}), ("xcb", system.ON_X11), ("wayland", system.ON_WAYLAND)]
)
def test_every_library_that_qt_links_is_checked(plugin, listed):
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    linked = linked_from_the_system(min(plugins.glob(f"libq{plugin}*.so")))
    assert "libGL.so.1" in linked
    assert linked <= {*system.TO_DRAW, *listed}


@on_linux
def test_a_missing_library_is_named_by_its_package(monkeypatch):
    monkeypatch.setattr(os, "environ", {"DISPLAY": ":0"})
    monkeypatch.setattr(system, "_loads", lambda library: library != "libxcb-cursor.so.0")
    system.require_qt(window=False)
    with pytest.raises(Refusal, match=r"apt install libxcb-cursor0$"):
        system.require_qt(window=True)


@on_linux
def test_a_window_needs_a_display_and_a_pdf_does_not(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(system, "_loads", lambda library: True)
    system.require_qt(window=False)
    with pytest.raises(Refusal, match="no display"):
        system.require_qt(window=True)


@on_linux
@pytest.mark.parametrize(("chosen", "used"), [("fcitx", "ibus"), ("fcitx5", "ibus"), ("compose", "compose")])
def test_fcitx_is_reached_as_ibus(monkeypatch, chosen, used):
    monkeypatch.setattr(os, "environ", {"QT_IM_MODULE": chosen})
    system.require_qt(window=False)
    assert os.environ["QT_IM_MODULE"] == used


def test_the_notices_cover_what_is_shipped_and_not_the_tools():
    shipped, text = dependencies("evenpoint"), notices()
    assert {"numpy", "shiboken6", "et_xmlfile", "scipy", "python-calamine"} <= shipped
    assert not {"pytest", "scikit-learn"} & shipped
    assert all(f"\n{name} " in text for name in shipped)
    assert "Lesser General Public License" in text
    assert "Apache Arrow" in text
    assert "Permission is hereby granted" in text.partition("\nnatsort ")[2].partition("\nnumpy ")[0]
