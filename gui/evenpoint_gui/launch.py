"""Where the program starts: the core's command line, with the window handed in. Commands never load Qt here."""

from collections.abc import Sequence
from pathlib import Path

from evenpoint.cli.main import run


def main(argv: Sequence[str] | None = None) -> int:
    return run(argv, _open_window)


def _open_window(files: Sequence[Path], sample: bool, language: str | None) -> int:
    from evenpoint_gui.desktop.system import require_qt

    require_qt(window=True)
    from evenpoint_gui.shell import app

    return app.run(files, sample, language)
