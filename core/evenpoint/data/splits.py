"""Names that mean a training, development or test split."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from natsort import natsorted

from evenpoint.base.i18n import pgettext
from evenpoint.base.spelling import folded

SPLITS = ("train", "dev", "test")
UNLABELLED = re.compile(
    r"(?i)unsup(ervised)?|unlabell?ed|no_?labels?|[未无]标[注签记]"
)  # as a folder or a file is called

_WORDS = {
    "train": r"train(?:ing)?|trn",
    "dev": r"dev(?:el(?:opment)?)?|val(?:id(?:ation|ate)?)?|eval(?:uation)?",
    "test": r"test(?:ing)?|tst",
}
_CHINESE = {"train": "训练|訓練", "dev": "验证|开发|驗證|開發", "test": "测试|測試"}
_HUMP = r"(?-i:(?<=[a-z])(?=[A-Z]))"  # as in `labeledTrainData`
_PATTERNS = {
    split: re.compile(
        rf"(?:(?<![a-z])|{_HUMP})(?:{_WORDS[split]})(?:set|data|corpus)?(?:(?![a-z])|{_HUMP})"
        rf"|(?:{_CHINESE[split]})(?:集|语料|数据|样本|\d*(?=$|[._-]))",
        re.IGNORECASE,
    )
    for split in SPLITS
}


def split_of(name: str, beside: Collection[str] = ()) -> str | None:
    """The split that a folder, a file's stem or a cell names, if it names just one. `beside` are its siblings."""
    plain = (name := unicodedata.normalize("NFKC", name).strip()).lower()
    if plain == "answer":  # Fudan's test half
        return "test" if any(split_of(other) == "train" for other in beside) else None
    found = [split for split, pattern in _PATTERNS.items() if pattern.search(name)]
    if "eval" in plain and any(split_of(other) == "dev" and "eval" not in other.lower() for other in beside):
        return None  # a split of its own
    return found[0] if len(found) == 1 else None


def without_split(name: str) -> str:
    """`usual_` for `usual_train`."""
    for pattern in _PATTERNS.values():
        name = pattern.sub("", name, count=1)
    return name


def find_split(wanted: str, names: Collection[str]) -> str | None:
    """The split that a user means, such as `dev` for `validation`."""
    alike = (name for name in names if folded(name) == folded(wanted) or name == split_of(wanted, names))
    return wanted if wanted in names else next(alike, None)


def in_split_order(names: Iterable[str]) -> list[str]:
    names = set(names)
    return [split for split in SPLITS if split in names] + natsorted(names.difference(SPLITS))


def split_title(name: str) -> str:
    """What to call a split before the user."""
    titles = {
        "train": pgettext("split", "train"),
        "dev": pgettext("split", "dev"),
        "test": pgettext("split", "test"),
        "unused": pgettext("split", "unused"),  # in Reuters
    }
    return titles.get(name, name)
