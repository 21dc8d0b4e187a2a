"""Getting work back: after a crash, when it was never saved, or when its sources have moved."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from evenpoint.base.i18n import _, join_names, ngettext
from evenpoint.project.file import ProjectFile
from evenpoint.project.project import discard, drafts_in, find_unfinished
from evenpoint.project.setup import Setup
from evenpoint_gui.widgets.dialogs import ask_for_files, ask_for_folder, choose, confirmed

_OPEN_WORK = "desk/open"  # saved files that a window has open; one that no window holds was cut off by a crash


def mark_open(path: Path | None, is_open: bool) -> None:
    if path:
        settings = QSettings()
        others = [str(other) for other in _marked() if other != path]
        settings.setValue(_OPEN_WORK, "\n".join([*others, *([str(path)] if is_open else [])]))
        settings.sync()


def _marked() -> list[Path]:
    return [Path(name) for name in str(QSettings().value(_OPEN_WORK, "")).splitlines()]


def waiting(drafts: Path) -> list[ProjectFile]:
    return find_unfinished([*drafts_in(drafts), *_marked()])


def offer(parent: QWidget, found: list[ProjectFile], drafts: Path) -> ProjectFile | None:
    """Ask about each in turn, until one is taken up."""
    for work in found:
        facts = {
            "count": len(work.edits),
            "name": join_names([path.name for path in work.setup.paths[:1]]),
            "time": f"{datetime.fromisoformat(work.edits[-1].time).astimezone():%Y-%m-%d %H:%M}",
            "file": work.path.name,
        }
        if work.path.parent != drafts:
            mark_open(work.path, False)
            text = _("Evenpoint stopped while {file} was open. Every decision is safe. Carry on with it?")
            reply = choose(parent, text.format(**facts), resume=_("Carry on"), later=_("Not now"))
        else:
            text = ngettext(
                "There is unsaved work on {name}: {count:,} decision, made on {time}. Carry on with it?",
                "There is unsaved work on {name}: {count:,} decisions, the last on {time}. Carry on with it?",
                len(work.edits),
            )
            reply = choose(parent, text.format(**facts), resume=_("Carry on"), discard=_("Discard"), later=_("Not now"))
        if reply == "resume":
            return work
        if reply == "discard" and confirmed(parent, _("Delete these decisions for good?")):
            discard(work.path)
    return None


def located(parent: QWidget, setup: Setup) -> Setup | None:
    """With every source found or left out. None if the user gives up."""
    while missing := setup.missing():
        lost = missing[0]
        options = {"file": _("Locate the file…"), "folder": _("Locate the folder…")}
        if lost not in (rest := setup.without(lost)).paths and rest.paths:
            options["leave"] = _("Leave it out")
        text = _("{file} is no longer in {folder}. Your decisions are safe.").format(file=lost.name, folder=lost.parent)
        reply = choose(parent, text, **options, cancel=_("Cancel"))
        title = _("Where is {file}?").format(file=lost.name)
        if reply == "cancel":
            return None
        if reply == "leave":
            setup = rest
        elif reply == "file":
            setup = setup.relocated(lost, files[0]) if (files := ask_for_files(parent, title)) else setup
        elif folder := ask_for_folder(parent, title):
            setup = setup.relocated(lost, folder / lost.name if (folder / lost.name).exists() else folder)
    return setup
