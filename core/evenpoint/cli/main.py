"""The `evenpoint` command: the window, or one of the commands that need none."""

import gc
import glob
import importlib
import io
import locale
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from evenpoint import __version__
from evenpoint.base import progress
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _, set_language
from evenpoint.cli.parser import GENERAL, Parser, take_language
from evenpoint.data.options import SWITCH, Option

# Each is a module here, imported only when named, with its files and its purpose.
COMMANDS = {
    "report": ("[--corpus PATH] [PREDICTIONS...]", N_("evaluate a corpus and predictions")),
    "suspects": ("[--corpus PATH] [PREDICTIONS...]", N_("list the labels most likely to be wrong")),
    "clean": ("--corpus PATH | WORK.evenpoint", N_("repair a corpus, and write a copy in its own format")),
    "deal": ("[--corpus PATH] [PREDICTIONS...]", N_("deal documents into workbooks for several people")),
    "agreement": ("FILE...", N_("measure agreement between annotators")),
}
_WINDOW_OPTIONS = {
    "sample": Option(GENERAL, N_("use the built-in sample"), SWITCH),
    "version": Option(GENERAL, N_("show the version"), SWITCH),
}
REFUSED, INTERRUPTED = 2, 130
OpenWindow = Callable[[Sequence[Path], bool, str | None], int]  # given files, whether to open the sample, a language


def _expanded(word: str, before: str) -> list[str]:
    """The files that a word with a wildcard stands for. Two options have wildcards of their own."""
    return ("*" in word and before not in ("--sheet", "--only") and sorted(glob.glob(word))) or [word]  # noqa: PTH207


def prepare_process() -> None:
    """Before numpy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    bytes(30 << 20)  # once glibc has freed so large a block, it reuses smaller ones without new page faults


def run(argv: Sequence[str] | None, open_window: OpenWindow) -> int:
    """Carry out a command line, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if sys.platform == "win32":  # whose shells leave wildcards to the program
        words = [each for before, word in pairwise(["", *words]) for each in _expanded(word, before)]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a windowed program has none
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    prepare_process()
    try:
        chosen, words = take_language(words)
        set_language(chosen or _system_language())
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _run_window(words, chosen, open_window)
    except Refusal as refusal:
        print(f"evenpoint: {refusal}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # whoever read the output, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run_command(name: str, words: list[str]) -> int:
    gc.set_threshold(0)  # the libraries need not be searched for garbage, now or at the exit
    command = importlib.import_module(f"evenpoint.cli.{name}")
    gc.freeze()
    gc.set_threshold(20_000)  # and a command makes little
    from evenpoint.project.options import Request

    usage, purpose = COMMANDS[name]
    files, given = Parser(f"evenpoint {name}", f"evenpoint {name} {usage}\n\n{_(purpose)}", command.OPTIONS).split(
        words
    )
    with _progress_on_terminal():
        output, status = command.run(list(map(Path, files)), Request(given, command.OPTIONS))
    print(output, flush=True)
    return int(status)


def _run_window(words: list[str], language: str | None, open_window: OpenWindow) -> int:
    about = "evenpoint [FILE...]\n\n" + _("Open the window, with a corpus, predictions or saved work.")
    commands = "".join(f"\n  evenpoint {name:<10} {_(purpose)}" for name, (_usage, purpose) in COMMANDS.items())
    files, given = Parser("evenpoint", about, _WINDOW_OPTIONS, _("Without a window:") + commands).split(words)
    if "version" in given:
        print(f"Evenpoint {__version__}")
        return 0
    return open_window(list(map(Path, files)), "sample" in given, language)


def _system_language() -> str:
    named = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    spoken = next(filter(None, named), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if spoken.startswith(("zh", "Chinese")) else "en"


@contextmanager
def _progress_on_terminal() -> Iterator[None]:
    width, on_terminal = 0, bool(sys.stderr and sys.stderr.isatty())

    def show(doing: str, done: float | None) -> None:
        nonlocal width
        if doing and on_terminal:
            line = f"{doing}…" if done is None else f"{doing}… {done:.0%}"
            print(f"\r{' ' * width}\r{line}", end="", file=sys.stderr, flush=True)
            width = len(line.encode("gb18030", "replace"))  # two bytes for each wide character

    try:
        with progress.watched_by(show):
            yield
    finally:
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)
