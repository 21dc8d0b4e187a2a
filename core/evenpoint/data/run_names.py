"""Which models are runs of one system, going by their names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

_BETWEEN = r"[\s._/\\=#()（）-]"
_RUN = re.compile(
    rf"{_BETWEEN}*(?:(?:random_?)?seed|(?<![a-z])run|(?:随机)?种子|运行){_BETWEEN}?(\d+)[)）]?", re.IGNORECASE
)


def without_run(name: str) -> str:
    """`svm` for `svm_seed1`, `svm-run-2` and `svm/seed_3`."""
    return re.sub(rf"^{_BETWEEN}+", "", _RUN.sub("", name))


def system_names(models: Sequence[str], chosen: Sequence[tuple[str, str]] = ()) -> dict[str, str]:
    """Each model's system. A model that is no run of one is a system by itself, under its own name.

    `chosen` overrules: pairs of a model, a system or a pattern with `*`, and its system, or none to stand alone.
    """
    runs = Counter(without_run(name) for name in models if _RUN.search(name))
    shortened = dict(zip(runs, _without_shared_folders(list(runs)), strict=True))

    def system_of(name: str) -> str:
        if not _RUN.search(name) or runs[without_run(name)] < 2:
            system = name
        elif not (system := shortened[without_run(name)]) or system in models:
            system = _RUN.sub(lambda run: run[0].replace(run[1], "*"), name)
        given = [to for pattern, to in chosen if pattern == name]
        given = given or [to for pattern, to in chosen if pattern == system or matches(name, pattern)]
        return (given[-1] or name) if given else system

    return {name: system_of(name) for name in models}


def runs_by_system(systems: Mapping[str, str]) -> dict[str, list[str]]:
    """From each model's system."""
    return {system: [name for name in systems if systems[name] == system] for system in dict.fromkeys(systems.values())}


def matches(name: str, pattern: str) -> bool:
    """Only `*` is special."""
    return fnmatchcase(name, re.sub(r"([\[?])", r"[\1]", pattern))


def with_folders(names: Sequence[str], folders: Sequence[Sequence[str]]) -> list[str]:
    """Each name after as many of its `folders` as tell it from the others, and say what it is a run of."""
    names, left = list(names), [list(each) for each in folders]

    def lacks_folder(place: int) -> bool:
        alike = {tuple(left[other]) for other, name in enumerate(names) if name == names[place]}
        return bool(left[place]) and (len(alike) > 1 or (len(names) > 1 and bool(_RUN.match(names[place]))))

    while lacking := list(filter(lacks_folder, range(len(names)))):
        for place in lacking:
            names[place] = f"{left[place].pop()}/{names[place]}"
    return names


def _without_shared_folders(names: Sequence[str]) -> list[str]:
    """`svm` and `bert` for `out/svm/test` and `out/bert/test`."""
    parts = [name.split("/") for name in names]
    for end in (-1, 0):
        while len(parts) > 1 and min(map(len, parts)) > 1 and len({each[end] for each in parts}) == 1:
            parts = [each[:-1] if end else each[1:] for each in parts]
    return ["/".join(each) for each in parts]
