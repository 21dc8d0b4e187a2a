"""What the names of a folder's files say: which hold data, and which class each stands for."""

import fnmatch
import posixpath
import re
from collections.abc import Callable

from evenpoint.base.errors import Question, Refusal
from evenpoint.base.i18n import _
from evenpoint.data.splits import UNLABELLED, without_split
from evenpoint.readers.formats.class_list import class_names, is_class_list
from evenpoint.readers.io.storage import Folder

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (*WORKBOOKS, ".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".arff", ".svm", ".npy")
_ENDINGS = (*TABLES, ".txt", ".json", ".xml", ".utf8", ".dat")
_GAPS = " /._-"
_NOTE = re.compile(r"(?i)(.*read.?me.*|licen[cs]e.*|copying|notes?|changelog|citation|.*说明)(\.[a-z]+)?")
_NO_DATA = re.compile(
    r"(?i).*\.(md|rst|pdf|docx?|pptx?|py[cw]?|ipynb|sh|bat|r|java|js|pl|m|log|ya?ml|toml|cfg|ini|png|jpe?g|gif|svg|pkl|pt|bin|h5|npz|model)"
    r"|(requirements|.*vocab.*|.*stop_?words?.*|停用词.*|config|dataset_(infos?|dict)|state)(\.\w+)?|makefile|dockerfile"
)


def is_note(path: str) -> bool:
    """A README, a licence, a list of classes or the like."""
    return is_class_list(path) or bool(_NOTE.fullmatch(posixpath.basename(path)))


def is_no_data(path: str) -> bool:
    """A note, a program, a picture or the like."""
    return is_note(path) or bool(_NO_DATA.fullmatch(posixpath.basename(path)))


def data_files(folder: Folder) -> list[str]:
    """A `labels.txt` is among them if it has each document's label."""
    return filter_names(
        lambda path: not (class_names(folder.file(path)) if is_class_list(path) else is_no_data(path)), folder.names
    )


def filter_names(wanted: Callable[[str], object], names: list[str]) -> list[str]:
    """Most of a large folder's names differ only in their digits, so one of each form stands for the rest."""
    forms = "\0".join(names).translate(str.maketrans("123456789", "0" * 9)).split("\0")
    kept = {form for form, name in dict(zip(forms, names, strict=False)).items() if wanted(name)}
    return [name for form, name in zip(forms, names, strict=False) if form in kept]


def chosen_files(folder: Folder, listed: str) -> list[str]:
    """Those that the user lists by name, pattern or folder, and the class lists beside them."""
    chosen = set[str]()
    for item in filter(None, (item.strip(" /") for item in re.split("[,，]", listed.replace("\\", "/")))):
        exact = [name for name in folder.names if name == item or name.startswith(f"{item}/")]
        if not (found := exact or fnmatch.filter(folder.names, item) or fnmatch.filter(folder.names, f"*/{item}")):
            cause = _("{folder} has no file “{name}”.").format(folder=folder.path, name=item)
            raise Refusal(cause, question=Question("only", folder.path))
        chosen.update(found)
    places, data = {"", *map(posixpath.dirname, chosen)}, set(data_files(folder))
    return [name for name in folder.names if name in chosen or (name not in data and posixpath.dirname(name) in places)]


def suffix_of(path: str) -> str:
    """The ending that names a file's format, as `.txt` does and `.pos` does not."""
    suffix = posixpath.splitext(path.lower().removesuffix(".gz"))[1]
    return suffix if suffix in _ENDINGS else ""


def stem_of(path: str) -> str:
    """A file's own name without that ending."""
    name = posixpath.basename(path).removesuffix(".gz")
    return name[: len(name) - len(suffix_of(name))]


def classes_by_name(paths: list[str]) -> dict[str, str]:
    """Path → how its folder, or else its name, differs from the others', splits aside. Empty for under two classes."""
    folders = [without_split(posixpath.dirname(path)).strip(_GAPS) for path in paths]
    in_folders = all(folders) and len(set(folders)) > 1
    whole = folders if in_folders else [without_split(stem_of(path)).strip(_GAPS) for path in paths]
    words = [re.split(f"(?=[{_GAPS}])", name) for name in whole]
    for end in (0, -1):
        while all(len(some) > 1 and some[end] == words[0][end] for some in words):
            words = [some[1:] if end == 0 else some[:-1] for some in words]
    names = ["".join(some).strip(_GAPS) for some in words]
    names = ["" if UNLABELLED.fullmatch(name) else name for name in names]
    classes = set(names) - {""}
    versions = any(other.startswith(f"{name}_") for name in classes for other in classes)  # `news` and `news_full`
    return dict(zip(paths, names, strict=True)) if len(classes) > 1 and not versions else {}
