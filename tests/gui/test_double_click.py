"""A double-click on saved work opens it, and the system is never changed without asking."""

import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QStandardPaths
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QMessageBox

from evenpoint.base.errors import Refusal
from evenpoint.project import SUFFIX
from evenpoint_gui.desktop import desktop_entry, file_type
from evenpoint_gui.shell import app, double_click
from evenpoint_gui.shell.menus import Menus

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def saved_work(tmp_path):
    return shutil.copytree(CHECKOUT / "tests/core/fixtures", tmp_path / "我的 工作") / "version-2.evenpoint"


@pytest.mark.skipif(
    sys.platform != "linux" or not all(map(shutil.which, ["gio", *desktop_entry.INDEXERS])),
    reason="needs a Linux desktop's tools",
)
def test_a_linux_desktop_starts_the_program_with_the_file(qtbot, tmp_path, saved_work):
    program, started = tmp_path / '我的 "程序" $1', tmp_path / "started"
    program.write_text(f'#!/bin/sh\nprintf %s "$1" > {started}\n', encoding="utf-8")
    program.chmod(0o755)
    desktop_entry.install(program)
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    desktop = {"HOME": str(tmp_path), "XDG_DATA_HOME": data, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    subprocess.run(["gio", "open", saved_work], env=desktop, check=True)
    qtbot.waitUntil(lambda: started.exists() and started.read_text(encoding="utf-8") == str(saved_work))


def test_a_desktop_that_cannot_be_told_is_no_success(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(Refusal, match="shared-mime-info"):
        desktop_entry.install(Path("evenpoint"))


@pytest.mark.skipif(sys.platform != "win32", reason="needs the registry")
def test_windows_is_given_the_command_under_the_users_own_key(monkeypatch):
    import winreg

    from evenpoint_gui.desktop import windows_registry

    user, classes = winreg.HKEY_CURRENT_USER, r"Software\Evenpoint tests"
    monkeypatch.setattr(windows_registry, "CLASSES", classes)
    monkeypatch.setattr(sys, "executable", r"C:\我的 程序\evenpoint-cli.exe")
    file_type.register()
    kind = winreg.QueryValue(user, rf"{classes}\{SUFFIX}")
    command = winreg.QueryValue(user, rf"{classes}\{kind}\shell\open\command")
    subprocess.run(["reg", "delete", rf"HKCU\{classes}", "/f"], check=True, capture_output=True)
    assert command == r'"C:\我的 程序\Evenpoint.exe" "%1"'


def test_the_macos_bundle_owns_the_suffix():
    declared = plistlib.loads((CHECKOUT / "resources/packaging/Info.plist").read_bytes())
    [kind], [document] = declared["UTExportedTypeDeclarations"], declared["CFBundleDocumentTypes"]
    assert kind["UTTypeTagSpecification"]["public.filename-extension"] == [SUFFIX.lstrip(".")]
    assert document["LSItemContentTypes"] == [kind["UTTypeIdentifier"]]


def test_the_event_of_macos_opens_saved_work_and_not_the_script(qtbot, qapp, saved_work):
    session = app.Session("en")
    state = session.window.state
    qtbot.addWidget(session.window)
    qapp.sendEvent(qapp, QFileOpenEvent(__file__))
    assert not state.worker.busy
    qapp.sendEvent(qapp, QFileOpenEvent(str(saved_work)))
    qtbot.waitUntil(lambda: session.window.windowTitle().startswith(saved_work.name), timeout=60_000)
    qtbot.waitUntil(lambda: not state.worker.busy, timeout=60_000)
    state.close()
    state.worker.stop()


@pytest.fixture
def executable(monkeypatch, tmp_path):
    """As in a build. It lists the questions asked, and the programs registered."""
    seen = SimpleNamespace(answer="yes", asked=[], registered=[])
    system = "windows_registry" if sys.platform == "win32" else "desktop_entry"
    monkeypatch.setattr(f"evenpoint_gui.desktop.{system}.install", seen.registered.append)
    monkeypatch.setattr(file_type, "IS_OFFERED", True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "Evenpoint.exe"))
    monkeypatch.setattr(double_click, "choose", lambda parent, text, **_buttons: seen.asked.append(text) or seen.answer)
    return seen


@pytest.mark.parametrize(("answer", "asked", "folders"), [("yes", 2, [".", "new"]), ("no", 1, [])])
def test_it_is_offered_once_and_again_only_where_a_yes_has_gone_stale(
    executable, monkeypatch, tmp_path, answer, asked, folders
):
    executable.answer = answer
    for folder in (".", ".", "new", "new"):
        monkeypatch.setattr(sys, "executable", str(tmp_path / folder / "Evenpoint.exe"))
        double_click.offer_once(None)
    assert len(executable.asked) == asked
    assert executable.registered == [tmp_path / folder / "Evenpoint.exe" for folder in folders]


def test_saving_offers_it_and_the_help_menu_overrules_a_no(executable, sample, monkeypatch, tmp_path):
    executable.answer = "no"
    monkeypatch.setattr("evenpoint_gui.review.work_files.ask_where_to_save", lambda *_: tmp_path / "a.evenpoint")
    assert sample.work_files.save()
    assert (len(executable.asked), executable.registered) == (1, [])
    [entry] = [action for action in sample.findChild(Menus).help.actions() if "double-click" in action.text()]
    entry.trigger()
    assert executable.registered == [tmp_path / "Evenpoint.exe"]
    assert "now opens it" in sample.findChild(QMessageBox).text()
