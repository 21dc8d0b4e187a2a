"""What the names of a folder's files say: which hold data, and which class each stands for."""

import posixpath
import re

from evenpoint.data.splits import UNLABELLED, without_split
from evenpoint.readers.formats.class_list import class_names, is_class_list
from evenpoint.readers.io.storage import Folder

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (*WORKBOOKS, ".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".arff", ".svm", ".npy")
_ENDINGS = (*TABLES, ".txt", ".json", ".utf8", ".dat")
_GAPS = " /._-"
_NOTE = re.compile(r"(?i)(.*read.?me.*|licen[cs]e.*|copying|notes?|changelog|citation|.*说明)(\.[a-z]+)?")
_NO_DATA = re.compile(
    r"(?i).*\.(md|rst|pdf|docx?|pptx?|py[cw]?|ipynb|sh|bat|r|java|js|pl|m|log|ya?ml|toml|cfg|ini|png|jpe?g|gif|svg|pkl|pt|bin|h5|npz|model)"
    r"|(requirements|.*vocab.*|.*stop_?words?.*|停用词.*|config|dataset_(infos?|dict)|state)(\.\w+)?|makefile|dockerfile"
)


def is_note(path: str) -> bool:
    """A README, a licence, a list of classes or the like."""
    name = posixpath.basename(path)
    return is_class_list(name) or bool(_NOTE.fullmatch(name))


def data_files(folder: Folder) -> list[str]:
    """Without notes, programs and pictures. A `labels.txt` is data if it has each document's label."""

    def holds_data(path: str) -> bool:
        name = posixpath.basename(path)
        if is_class_list(name):
            return not class_names(folder.file(path))
        return not _NOTE.fullmatch(name) and not _NO_DATA.fullmatch(name)

    return list(filter(holds_data, folder.names))


def suffix_of(path: str) -> str:
    """The ending that names a file's format, as `.txt` does and `.pos` does not."""
    suffix = posixpath.splitext(path.lower().removesuffix(".gz"))[1]
    return suffix if suffix in _ENDINGS else ""


def stem_of(path: str) -> str:
    """A file's own name without that ending."""
    name = posixpath.basename(path).removesuffix(".gz")
    return name[: len(name) - len(suffix_of(name))]


def classes_by_name(paths: list[str]) -> dict[str, str]:
    """Path → the part in which it differs from the others, splits aside. Empty unless that makes several classes."""
    whole = [without_split(f"{posixpath.dirname(path)}/{stem_of(path)}").strip(_GAPS) for path in paths]
    words = [re.split(f"(?=[{_GAPS}])", name) for name in whole]
    for end in (0, -1):
        while all(len(some) > 1 and some[end] == words[0][end] for some in words):
            words = [some[1:] if end == 0 else some[:-1] for some in words]
    names = ["".join(some).strip(_GAPS) for some in words]
    names = ["" if UNLABELLED.fullmatch(name) else name for name in names]
    classes = set(names) - {""}
    versions = any(other.startswith(f"{name}_") for name in classes for other in classes)  # `news` and `news_full`
    return dict(zip(paths, names, strict=True)) if len(classes) > 1 and not versions else {}
