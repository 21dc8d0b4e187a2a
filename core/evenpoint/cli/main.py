"""The `evenpoint` command: the window, or one of the commands that need none."""

import argparse
import gc
import glob
import importlib
import io
import locale
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from evenpoint import __version__
from evenpoint.base import progress
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import LANGUAGES, N_, _, ngettext, set_language

# Each is a module here with `add_arguments(parser)` and `run(arguments)`, imported only when named.
COMMANDS = {
    "report": N_("evaluate a corpus and predictions"),
    "suspects": N_("list the labels most likely to be wrong"),
    "agreement": N_("measure agreement between annotators"),
}
REFUSED, INTERRUPTED = 2, 130
OpenWindow = Callable[[Sequence[Path], bool, str | None], int]  # given files, whether to open the sample, a language

# argparse looks its own messages up with these names. These are the ones that our options can bring about.
argparse._, argparse.ngettext = _, ngettext  # type: ignore[attr-defined]
N_("usage: ")  # seven characters in every language: parse_intermixed_args cuts off as many
ngettext("expected %s argument", "expected %s arguments", 2)
N_("positional arguments")
N_("options")
N_("argument %(argument_name)s: %(message)s")
N_("ambiguous option: %(option)s could match %(matches)s")
N_("expected one argument")
N_("invalid %(type)s value: %(value)r")
N_("invalid choice: %(value)r (choose from %(choices)s)")
N_("not allowed with argument %s")
N_("the following arguments are required: %s")
N_("unrecognized arguments: %s")


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, description=description, epilog=epilog, formatter_class=layout, add_help=False)
        self.add_argument("-h", "--help", action="help", help=_("show this help"))
        self.add_argument("--lang", choices=LANGUAGES, help=_("the language; by default the system's"))

    def error(self, message: str) -> NoReturn:
        raise Refusal(_("{cause}. See {command} --help.").format(cause=message, command=self.prog))


def run(argv: Sequence[str] | None, open_window: OpenWindow) -> int:
    """Carry out a command line, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if sys.platform == "win32":  # whose shells leave wildcards to the program
        words = [each for word in words for each in ("*" in word and sorted(glob.glob(word))) or [word]]  # noqa: PTH207
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a windowed program has none
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        chosen, words = _language_among(words)
        set_language(chosen or _system_language())
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        arguments = _window_arguments(words)
        return open_window(arguments.files, arguments.sample, chosen)
    except Refusal as refusal:
        print(f"evenpoint: {refusal}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # whoever read the output, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run_command(name: str, words: list[str]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    command = importlib.import_module(f"evenpoint.cli.{name}")
    gc.freeze()  # the libraries need not be searched for garbage, now or at the exit
    parser = Parser(f"evenpoint {name}", _(COMMANDS[name]))
    command.add_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    with _progress_on_terminal():
        output = command.run(arguments)
    print(output, flush=True)
    return 0


def _window_arguments(words: list[str]) -> argparse.Namespace:
    commands = "\n".join(f"  evenpoint {name:<10} {_(summary)}" for name, summary in COMMANDS.items())
    parser = Parser("evenpoint", _("Open the window."), _("Without a window:") + "\n" + commands)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=_("a corpus, predictions or saved work"))
    parser.add_argument("--sample", action="store_true", help=_("use the built-in sample"))
    parser.add_argument("--version", action="version", version=f"Evenpoint {__version__}", help=_("show the version"))
    return parser.parse_args(words)


def _language_among(words: list[str]) -> tuple[str | None, list[str]]:
    """Taken out first, since even the help is translated."""
    parser = Parser("evenpoint", "")
    asks_help = [word for word in words if word in ("-h", "--help")]
    parser.allow_abbrev = False
    known, others = parser.parse_known_args([word for word in words if word not in asks_help])
    return known.lang, others + asks_help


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
