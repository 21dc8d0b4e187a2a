"""Lists, arrays, series and frames, as the tables that files with the same content would be."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.joining.loading import ReadFiles
from evenpoint.readers.formats.columnar import frame_table

Data = str | PathLike[str] | pd.DataFrame | pd.Series | np.ndarray | Sequence[Any]  # a file, or a value per document
GOLD, PREDICTED, SCORE = "gold", "prediction", "score"


def as_inputs(
    predictions: Sequence[Data | Mapping[str, Data]], corpus: Data | None, classes: Sequence[str] = ()
) -> tuple[Inputs, ReadFiles]:
    """The inputs, and the tables of those that are in memory. `classes` name the columns of bare matrices."""
    named = [pair for each in predictions for pair in (each.items() if isinstance(each, Mapping) else [("", each)])]
    files = ReadFiles()

    def add(data: Data, name: str) -> InputFile:
        path = Path(data) if isinstance(data, str | PathLike) else Path(name.replace("/", "-").replace("\\", "-"))
        if isinstance(data, pd.DataFrame):
            path = path.with_name(path.name + "'" * (path in files.in_memory))
            files.in_memory[path] = frame_table(data, str(path))
        files.names[path] = name
        return InputFile(path)

    if not (corpus is None or isinstance(corpus, str | PathLike | pd.DataFrame)):
        corpus = _labels(corpus, GOLD, classes)
    gold = corpus if isinstance(corpus, pd.DataFrame) else None
    corpus_file, models = None if corpus is None else add(corpus, "corpus" * (gold is not None)), []
    for number, (key, data) in enumerate(named, 1):
        name = str(key)
        if not isinstance(data, str | PathLike):
            data = _align(_predictions(data, gold, classes), gold)
            name = name or ("data" if corpus is None else "model") + f" {number}" * (len(named) > 1)
        models.append(add(data, name))
    return Inputs(corpus_file, tuple(models)), files


def _align(frame: pd.DataFrame, gold: pd.DataFrame | None) -> pd.DataFrame:
    """Values go by position, as in scikit-learn, unless both sides have the same index of their own in two orders."""
    if gold is None or isinstance(frame.index, pd.RangeIndex) or frame.index.name or not gold.index.is_unique:
        return frame
    return frame.loc[gold.index] if len(frame) == len(gold) and gold.index.isin(frame.index).all() else frame


def _values(data: Data) -> "pd.Series[Any] | np.ndarray":
    """A matrix where each document has as many numbers as the others, and else a value per document."""
    if isinstance(data, pd.Series):
        return data
    values: Any = getattr(data, "toarray", lambda: data)()  # SciPy's sparse matrices
    values = np.asarray(values) if hasattr(values, "__array__") else list(values)  # tensors too
    if len(values) and isinstance(values, list) and isinstance(values[0], list | tuple | np.ndarray):
        values = [list(row) for row in values]
        matrix = np.array(values if len(set(map(len, values))) == 1 else [[""]])
        are_flags = matrix.dtype.kind in "biu" and matrix.shape[1] > 1 and np.isin(matrix, (0, 1)).all()
        values = matrix if are_flags or (matrix.dtype.kind == "f" and matrix.size) else values
    if isinstance(values, np.ndarray) and values.ndim > 1:
        return values if values.shape[1] > 1 else pd.Series(values.ravel())
    return pd.Series(values)


def _labels(data: Data, column: str, classes: Sequence[str]) -> pd.DataFrame:
    values = _values(data)
    if isinstance(values, np.ndarray):  # scikit-learn's indicator matrix
        names = np.array(_column_names(values, classes or list(map(str, range(values.shape[1])))), dtype=object)
        values = pd.Series([names[row != 0].tolist() for row in values])
    return values.to_frame(column)


def _spread_scores(values: "pd.Series[Any] | np.ndarray") -> "pd.Series[Any] | np.ndarray | pd.DataFrame":
    """A column for each class, where each value is a vector or a dictionary of scores."""
    if isinstance(values, np.ndarray) or values.dtype != object or values.empty or values.hasnans:
        return values
    first = list(values.iat[0].values()) if isinstance(values.iat[0], dict) else values.iat[0]
    are_scores = np.ndim(first) == 1 and len(first) > 0 and np.asarray(first).dtype.kind == "f"
    return pd.DataFrame(values.tolist(), index=values.index) if are_scores else values


def _predictions(given: Data, gold: pd.DataFrame | None, classes: Sequence[str]) -> pd.DataFrame:
    data = given if isinstance(given, pd.DataFrame) else _spread_scores(_values(given))
    if isinstance(data, pd.DataFrame):
        if gold is None or not all(kind.kind == "f" for kind in data.dtypes):
            return data
        if isinstance(data.columns, pd.RangeIndex):
            return _predictions(data.to_numpy(), gold, classes).set_axis(data.index)
        # A column that is named after a class holds its scores, even if the class is called "y" or "id".
        known = set(map(str, gold[GOLD].explode().unique())) if GOLD in gold else set()
        return data.add_prefix(f"{SCORE}_") if set(map(str, data.columns)) >= known > set() else data
    if isinstance(data, pd.Series):
        are_scores = data.dtype.kind == "f" and bool((data.dropna() % 1).any())
        return data.to_frame(SCORE if are_scores else PREDICTED)
    if data.dtype.kind != "f":
        return _labels(data, PREDICTED, classes)
    if not classes and gold is not None and list(gold) == [GOLD]:
        # As `predict_proba` has them: the sorted labels, or else the indices.
        known = gold[GOLD].explode().dropna().unique().tolist()
        indices = list(map(str, range(data.shape[1])))
        are_indices = {str(name).removesuffix(".0") for name in known} <= set(indices)
        classes = indices if are_indices else list(map(str, sorted(known)))
    if not classes:
        return pd.DataFrame(data).set_axis([""] * data.shape[1], axis=1)
    return pd.DataFrame(data, columns=[f"{SCORE}_{name}" for name in _column_names(data, classes)])


def _column_names(matrix: np.ndarray, classes: Sequence[str]) -> Sequence[str]:
    if len(classes) != matrix.shape[1]:
        cause = _("A matrix has {columns:,} columns, but there are {count:,} classes.")
        remedy = _("Name its columns, in order, with classes=.")
        raise Refusal(cause.format(columns=matrix.shape[1], count=len(classes)), remedy)
    return classes
