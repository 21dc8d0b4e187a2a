"""The command line's syntax. argparse only splits the words, so that every check and message is ours to translate."""

import argparse
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import LANGUAGES, N_, _, ngettext
from evenpoint.data.options import SWITCH, Option, one_of

GENERAL = N_("General")
_COMMON = {"lang": Option(GENERAL, N_("the language; by default the system's"), one_of(LANGUAGES))}


class Parser(argparse.ArgumentParser):
    """Parses some options, and any number of files among them."""

    def __init__(self, prog: str, about: str, options: Mapping[str, Option], epilog: str | None = None) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, argparse.SUPPRESS, about, epilog, formatter_class=layout, add_help=False, exit_on_error=False
        )
        self._options = {**options, **_COMMON}
        titles = dict.fromkeys(option.group for option in self._options.values())
        groups = {title: self.add_argument_group(_(title)) for title in titles}
        self.add_argument("files", nargs="*", help=argparse.SUPPRESS)
        for name, option in self._options.items():
            help = _("{help}; may repeat").format(help=_(option.help)) if option.repeats else _(option.help)
            taking: dict[str, Any] = {"action": "append_const", "const": True}
            if option.kind is not SWITCH:
                taking = {"action": "append", "metavar": option.kind.metavar, "nargs": option.kind.words}
            groups[option.group].add_argument(option.flag_of(name), dest=name, help=help.replace("%", "%%"), **taking)
        groups[GENERAL].add_argument("-h", "--help", action="help", help=_("show this help"))

    def split(self, words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
        """The files, and by name the options that were given."""
        try:
            arguments, unknown = self.parse_known_intermixed_args(words)
        except argparse.ArgumentError as error:
            counts = {option.flag_of(name): option.kind.words for name, option in self._options.items()}
            if not (count := counts.get(error.argument_name or "")):
                self.error(str(error))
            cause = ngettext("{option} needs {count} value", "{option} needs {count} values", count)
            self.error(cause.format(option=error.argument_name, count=count))
        if unknown:
            self.error(_("There is no option {option}").format(option=unknown[0]))
        given = {}
        for name, option in self._options.items():
            values = [each[0] if option.kind.words == 1 else each for each in getattr(arguments, name) or ()]
            if not option.repeats and any(value != values[0] for value in values):
                self.error(_("{option} can be given only once").format(option=option.flag_of(name)))
            if values and name not in _COMMON:
                given[name] = values if option.repeats else values[0]
        return arguments.files, given

    def error(self, message: str) -> NoReturn:
        raise Refusal(_("{cause}. See {command} --help.").format(cause=message, command=self.prog))


def take_language(words: list[str]) -> tuple[str | None, list[str]]:
    """Taken out first, since even the help is translated."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?", const="")
    known, others = parser.parse_known_args(words)
    return None if known.lang is None else _COMMON["lang"].check("lang", known.lang), others
