"""Lists, arrays, series and frames, as the tables that files with the same content would be."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.joining.loading import ReadFiles
from evenpoint.project.options import Request
from evenpoint.readers.columns.names import column_names, is_known, subject_of
from evenpoint.readers.columns.roles import roles_of
from evenpoint.readers.formats.columnar import frame_table

Data = str | PathLike[str] | pd.DataFrame | pd.Series | np.ndarray | Sequence[Any]  # a file, or a value per document
GOLD, PREDICTED, SCORE = "gold", "prediction", "score"


def as_inputs(
    predictions: Sequence[Data | Mapping[str, Data]], corpus: Data | None, request: Request
) -> tuple[Inputs, ReadFiles]:
    """The inputs, and the tables of those that are in memory."""
    named, files = _with_names(predictions), ReadFiles()

    def add(data: Data, name: str) -> InputFile:
        path = Path(data if isinstance(data, str | PathLike) else name.replace("/", "-").replace("\\", "-"))
        if isinstance(data, pd.DataFrame):
            path = Path(f"{path}'") if path in files.in_memory or not path.name else path
            files.in_memory[path] = frame_table(data, str(path))
        files.names[path] = name
        return InputFile(path)

    index = corpus.index if isinstance(corpus, pd.DataFrame | pd.Series) else None
    if corpus is None or isinstance(corpus, str | PathLike):
        corpus_file, gold = None if corpus is None else add(corpus, ""), None
    else:
        corpus_file = add(corpus := _labels(corpus, GOLD, None, request), "corpus")
        roles = roles_of(files.in_memory[corpus_file.path], request.set_on(Reading()))
        gold = corpus.loc[:, [str(name) == (roles.gold or roles.label) for name in corpus.columns]]
        gold = gold.set_axis([GOLD] * gold.shape[1], axis=1).iloc[:, :1]
    models = []
    for number, (key, data) in enumerate(named, 1):
        name = str(key)
        if not isinstance(data, str | PathLike):
            data = _predictions(data, gold, request)
            data = data if index is None else _align(data, index)
            name = name or ("data" if corpus is None else "model") + f" {number}" * (len(named) > 1)
        models.append(add(data, name))
    return Inputs(corpus_file, tuple(models)), files


def side_by_side(labels: Sequence[Data | Mapping[str, Data]]) -> pd.DataFrame:
    """A column for each annotator. Series that have an index of their own may cover different documents."""
    named = _with_names(labels)
    columns = [_values(data) for _name, data in named if not isinstance(data, str | PathLike | pd.DataFrame)]
    series = [each for each in columns if isinstance(each, pd.Series)]
    indexed = any(own_index(each) is not None for each in series) and all(
        isinstance(data, pd.Series) and data.index.is_unique for _name, data in named
    )
    if not len(named) == len(series) > 1 or not (indexed or len(set(map(len, series))) == 1):
        raise Refusal(_("Give files, one data frame, or for each annotator a list with a label for every document."))
    names = column_names(str(name) or f"annotator {number}" for number, (name, _data) in enumerate(named, 1))
    return pd.concat([each if indexed else each.reset_index(drop=True) for each in series], axis=1, keys=names)


def _with_names(given: Sequence[Data | Mapping[str, Data]]) -> list[tuple[str, Data]]:
    return [pair for each in given for pair in (each.items() if isinstance(each, Mapping) else [("", each)])]


def own_index(data: object) -> "pd.Index[Any] | None":
    """Of a series or a frame, unless it only counts the rows from 0."""
    index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
    return None if index is None or index.equals(pd.RangeIndex(len(index))) else index


def _align(frame: pd.DataFrame, index: "pd.Index[Any]") -> pd.DataFrame:
    """Values go by position, as in scikit-learn, unless they carry the corpus's index in an order of their own."""
    alike = own_index(frame) is not None and index.is_unique and frame.index.is_unique and frame.index.isin(index).all()
    return frame.loc[index[index.isin(frame.index)]] if alike else frame


def _is_unnamed(frame: pd.DataFrame) -> bool:
    """Columns such as `[1, 0]` are a range too, but pandas did not number those."""
    return isinstance(frame.columns, pd.RangeIndex) and list(frame) == list(range(frame.shape[1]))


def _values(data: Any) -> "pd.Series[Any] | np.ndarray":
    """A matrix where each document has as many numbers as the others, and else a value per document."""
    if isinstance(data, pd.Series):
        return data
    values: Any = getattr(data, "toarray", lambda: data)()  # SciPy's sparse matrices
    values = np.asarray(values) if hasattr(values, "__array__") else values  # tensors too
    if (
        not isinstance(values, Iterable)
        or isinstance(values, Mapping | set)
        or getattr(values, "ndim", 1) not in (1, 2)
    ):
        cause = _("Expected a file, a frame, or a value or a row of values for each document, not {given}.")
        raise Refusal(cause.format(given=f"{type(data).__name__}{getattr(values, 'shape', '')}"))
    values = values if isinstance(values, np.ndarray) else list(values)
    if len(values) and isinstance(values, list) and all(isinstance(row, list | tuple | np.ndarray) for row in values):
        values = [list(row) for row in values]
        matrix = np.array(values if len(set(map(len, values))) == 1 else [[""]])
        are_flags = matrix.dtype.kind in "biu" and matrix.shape[1] > 1 and np.isin(matrix, (0, 1)).all()
        values = _values(matrix) if are_flags or (matrix.dtype.kind == "f" and matrix.size) else values
    if not isinstance(values, np.ndarray) or values.ndim == 1:
        return pd.Series(values)
    if values.shape[1] == 1:
        return pd.Series(values.ravel())
    return values if values.dtype.kind in "biuf" else _values(values.tolist())


def _labels(data: Data, column: str, gold: pd.DataFrame | None, request: Request) -> pd.DataFrame:
    """A matrix of 0 and 1 marks each document's classes."""
    if isinstance(data, pd.DataFrame) and data.shape[1] == 1 and _is_unnamed(data):
        data = data.iloc[:, 0]
    if isinstance(data, pd.DataFrame):
        if not _marks_classes(data, gold) or request.set_on(Reading()).named_columns:
            return data
        if _is_unnamed(data):
            return _labels(data.to_numpy(), column, gold, request).set_axis(data.index)
        return _marked(data.to_numpy(), list(map(_written, data.columns)), column).set_axis(data.index)
    if isinstance(values := _values(data), pd.Series):
        return _like_gold(values, gold).to_frame(column)
    if not np.isin(values, (0, 1)).all():
        cause = _("A matrix of labels holds only 0 and 1, and this one has {value}.")
        remedy = _("Give scores as floats, before corpus=, and several labels as a list for each document.")
        raise Refusal(cause.format(value=values[~np.isin(values, (0, 1))][0]), remedy)
    return _marked(values, _column_names(values, gold, request) or _indices(values), column)


def _marks_classes(frame: pd.DataFrame, gold: pd.DataFrame | None) -> bool:
    """As `get_dummies` gives them. Beside gold labels, columns that are not named after their classes may be models."""
    names, known = set(map(_written, frame.columns)), set(map(_written, _classes_in(gold)))
    if len(names) < 2 or any(kind.kind not in "biu" for kind in frame.dtypes) or not frame.isin((0, 1)).all(axis=None):
        return False
    if gold is not None:
        return bool(names & known) or names == set(_indices(frame))
    one_hot = len(names) > 2 and (frame.sum(axis=1) == 1).all()  # then a class may be called "y"
    return not any(subject_of(name, "gold") or (is_known(name) and not one_hot) for name in names)


def _marked(matrix: np.ndarray, classes: Sequence[str], column: str) -> pd.DataFrame:
    """It remembers its classes, since a model's matrix has the same columns."""
    names = np.array(classes, dtype=object)
    frame = pd.Series([names[row].tolist() for row in matrix != 0]).to_frame(column)
    frame.attrs["classes"] = list(classes)
    return frame


def _like_gold(labels: "pd.Series[Any]", gold: pd.DataFrame | None) -> "pd.Series[Any]":
    """To Python, True is 1: `scores > 0.5` predicts labels that are 0 and 1, and the other way round."""
    sides = [labels, gold[GOLD]] if gold is not None and GOLD in gold else []
    if sum(side.dtype.kind == "b" for side in sides) != 1 or not all(
        side.dropna().isin((0, 1)).all() for side in sides
    ):
        return labels
    return labels.astype("Int64" if labels.dtype.kind == "b" else "boolean")


def _spread_scores(values: "pd.Series[Any] | np.ndarray") -> "pd.Series[Any] | np.ndarray | pd.DataFrame":
    """A column for each class, where each value is a vector or a dictionary of scores."""
    if isinstance(values, np.ndarray) or values.dtype != object or values.empty or values.hasnans:
        return values
    first = list(values.iat[0].values()) if isinstance(values.iat[0], dict) else values.iat[0]
    are_scores = np.ndim(first) == 1 and len(first) > 0 and np.asarray(first).dtype.kind == "f"
    return pd.DataFrame(values.tolist(), index=values.index) if are_scores else values


def _predictions(given: Data, gold: pd.DataFrame | None, request: Request) -> pd.DataFrame:
    data = given if isinstance(given, pd.DataFrame) else _spread_scores(_values(given))
    if isinstance(data, pd.DataFrame):
        if gold is None:
            return data
        if not all(kind.kind == "f" for kind in data.dtypes):
            return _labels(data, PREDICTED, gold, request)
        if _is_unnamed(data):
            return _predictions(data.to_numpy(), gold, request).set_axis(data.index)
        # A column that is named after a class holds its scores, even if the class is called "y" or "id".
        known = set(map(_written, _classes_in(gold)))
        return data.add_prefix(f"{SCORE}_") if set(map(_written, data.columns)) >= known > set() else data
    if isinstance(data, pd.Series) and data.dtype.kind == "f" and len(fractions := data[data % 1 > 0]):
        return data.to_frame(PREDICTED if fractions.isin(_classes_in(gold)).all() else SCORE)
    if isinstance(data, pd.Series) or data.dtype.kind != "f":
        return _labels(data, PREDICTED, gold, request)
    names = [f"{SCORE}_{name}" for name in _column_names(data, gold, request)]
    return pd.DataFrame(data, copy=False).set_axis(names or [""] * data.shape[1], axis=1)


def _column_names(matrix: np.ndarray, gold: pd.DataFrame | None, request: Request) -> Sequence[str]:
    """As `predict_proba` has them, unless `classes` names them. None where the gold labels are not at hand."""
    remedy = _("Name its columns, in order, with classes=.")
    if classes := request.values.get("classes", ()):
        request.take_classes_as_order()
    elif gold is not None and GOLD in gold:
        classes = gold.attrs.get("classes") or list(map(_written, _classes_in(gold)))
        if "classes" not in gold.attrs and all(map(str.isdecimal, classes)) and classes != sorted(classes, key=int):
            raise Refusal(_("The labels are numbers written as text, so a matrix may have 10 before 2."), remedy)
        # Without a 0, nothing says whether the class that has no document is the first or the last.
        classes = _indices(matrix) if "0" in classes and set(classes) <= set(_indices(matrix)) else classes
    if classes and len(classes) != matrix.shape[1]:
        cause = _("A matrix has {columns:,} columns, but there are {count:,} classes.")
        raise Refusal(cause.format(columns=matrix.shape[1], count=len(classes)), remedy)
    return list(classes)


def _classes_in(gold: pd.DataFrame | None) -> list[Any]:
    labels = gold[GOLD].explode().dropna().unique().tolist() if gold is not None and GOLD in gold else []
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def _indices(matrix: np.ndarray | pd.DataFrame) -> list[str]:
    return list(map(str, range(matrix.shape[1])))


def _written(label: object) -> str:
    """As in a file."""
    if isinstance(label, bool | np.bool_):
        return str(label).lower()
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)
