"""Declaring an option once. A field made by `option` is an option of the commands and a keyword in Python."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar, get_args

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _

T = TypeVar("T")

# The groups under which `--help` lists the options. A command takes some of them.
READING, JOINING, SCOPE = N_("Reading"), N_("Joining"), N_("Which documents count")
FIGURES, COMPARING, THRESHOLDS = N_("Figures"), N_("Comparing"), N_("Thresholds")
OUTPUT = N_("Output")


@dataclass(frozen=True)
class Kind:
    """What an option takes. `convert` is given what was typed, or a Python value, and raises `ValueError`."""

    metavar: str
    convert: Callable[[Any], Any] = str
    wanted: str = ""  # in words, where that says more than the metavar
    words: int = 1  # on the command line


@dataclass(frozen=True)
class Option:
    """One option: its help, what it takes, and the fields that it sets."""

    group: str
    help: str
    kind: Kind
    repeats: bool = False
    flag: str = ""  # where it is not the name with hyphens
    sets: Callable[[Any], dict[str, Any]] | None = None  # where that is not just the field of its name

    def flag_of(self, name: str) -> str:
        return self.flag or "--" + name.replace("_", "-")

    def check(self, name: str, given: Any) -> Any:
        """The value to store. Where it repeats, one value, a list or a mapping will do."""
        if not self.repeats:
            return self._convert(name, given)
        given = given.items() if isinstance(given, Mapping) else given
        several = isinstance(given, Iterable) and not isinstance(given, str)
        return tuple(self._convert(name, each) for each in (given if several else [given]))

    def _convert(self, name: str, given: Any) -> Any:
        try:
            return self.kind.convert(given)
        except (ValueError, TypeError) as error:
            message = _("{option} takes {wanted}, not “{given}”.")
            wanted = _(self.kind.wanted) if self.kind.wanted else self.kind.metavar
            raise Refusal(message.format(option=self.flag_of(name), wanted=wanted, given=given)) from error


def option(default: T, group: str, help: str, kind: Kind, **details: Any) -> T:
    """A dataclass field that users can set."""
    return field(default=default, metadata={"option": Option(group, help, kind, **details)})


def options_of(kind: type) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(kind) if "option" in each.metadata}


def number(wanted: str, allowed: Callable[[float], bool], whole: bool = False) -> Kind:
    def convert(given: Any) -> float:
        value = float(f"{given[:-1]}e-2" if str(given).endswith("%") else given)
        if not (math.isfinite(value) and allowed(value)) or (whole and value % 1):
            raise ValueError(given)
        return int(value) if whole else value

    return Kind("N" if whole else "NUMBER", convert, wanted)


def one_of(choices: Collection[str]) -> Kind:
    names = list(choices)
    return Kind("|".join(names), lambda given: names[names.index(str(given).lower().replace("_", "-"))])


def listing(metavar: str, each: Kind, length: int | None = None, wanted: str = "", words: int = 1) -> Kind:
    """Values with commas between them, or in Python a sequence."""

    def convert(given: Any) -> tuple[Any, ...]:
        parts = [part.strip() for part in given.replace("，", ",").split(",")] if isinstance(given, str) else given
        if len(values := tuple(map(each.convert, parts))) != (length or len(values)):
            raise ValueError(given)
        return values

    return Kind(metavar, convert, wanted, words)


def _renaming(given: Any) -> tuple[str, str]:
    before, after = given.rsplit("=", 1) if isinstance(given, str) else given
    if before == "":
        raise ValueError(given)
    return str(before), str(after)


COLUMN, LABEL, NAME, TEXT = map(Kind, ("COLUMN", "LABEL", "NAME", "TEXT"))
SWITCH = Kind("", lambda given: bool([False, True].index(given)), N_("True or False"), words=0)
RENAMING = Kind("FROM=TO", _renaming)
NUMBER = number(N_("a number"), lambda value: True)
POSITIVE = number(N_("a number above 0, such as 0.5 or 2"), lambda value: 1e-6 <= value <= 1e12)
SHARE = number(N_("a share from 0 to 1, such as 0.9 or 90%"), lambda value: 0 <= value <= 1)
WHOLE = number(N_("a whole number from 0"), lambda value: value >= 0, whole=True)
COUNT = number(N_("a whole number from 1"), lambda value: value >= 1, whole=True)
PAPER = Option(OUTPUT, N_("the PDF's paper size"), one_of(("a4", "letter")))
PartKey = Literal[
    "overview", "thresholds", "groups", "curves", "dataset", "compare", "metrics", "confusion", "calibration",
    "class-curves", "definitions",
]  # fmt: skip
EVERYTHING = "all"  # in place of the keys of a report's parts
_PARTS = (*get_args(PartKey), EVERYTHING)
SECTIONS = Option(OUTPUT, N_("which parts to export"), listing(",".join(_PARTS), one_of(_PARTS)))
