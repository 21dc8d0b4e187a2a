"""Conditions on documents, as users write them: `source=web`, `length>200`, `text~refund`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _

TEXT, GOLD, PREDICTED, SCORE, LENGTH, SPLIT, ID = "text", "gold", "predicted", "score", "length", "split", "id"
# Longer ones first, so that `>=` is not read as `>`.
OPERATORS = {
    "!=": N_("is not"),
    "!~": N_("does not contain"),
    "<=": N_("is at most"),
    ">=": N_("is at least"),
    "=": N_("is"),
    "~": N_("contains"),
    "<": N_("is below"),
    ">": N_("is above"),
}
_OPERATOR = "|".join(OPERATORS)


@dataclass(frozen=True)
class Condition:
    """That a column's cell stands in some relation to a value."""

    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.operator}{self.value}"

    @classmethod
    def parse(cls, text: str, columns: Iterable[str] = ()) -> "Condition":
        """`columns` are tried first, since a name may itself hold an operator."""
        odd = sorted((re.escape(name) for name in columns if re.search(_OPERATOR, name)), key=len, reverse=True)
        if not (match := re.fullmatch(rf"({'|'.join([*odd, '.+?'])})\s*({_OPERATOR})(.*)", text, re.DOTALL)):
            message = _("“{text}” is no condition. Write a column, one of = != < > ~, and a value, as in text~refund.")
            raise Refusal(message.format(text=text))
        column, operator, value = match.groups()
        return cls(column, operator, value if "~" in operator else value.strip())


def words_in(where: Iterable[str]) -> list[str]:
    """That a filter looks for in the texts, to be marked there."""
    return [each.value for each in map(Condition.parse, where) if (each.column, each.operator) == (TEXT, "~")]


def parse_slice(given: Any) -> tuple[str, tuple[str, ...]]:
    """`NAME:CONDITION`, a bare condition, or in Python a name with one condition or several."""
    if isinstance(given, str):
        named = re.fullmatch(rf"(?!(?:{PREDICTED}|{SCORE}):)([^:=~<>!]+):(.+)", given)
        given = named.groups() if named else (given, given)
    name, where = given
    return str(name), (where,) if isinstance(where, str) else tuple(where)
