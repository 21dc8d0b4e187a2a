"""NumPy's `.npy`: a matrix of scores, or a label or a score for each document. Nothing is ever unpickled."""

import io
import math
import sys
import warnings
from tokenize import TokenError

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.parsing import label_lists, matrix_table, widen
from evenpoint.readers.io.storage import File, damaged, empty
from evenpoint.readers.table import RawTable


def recognises(file: File) -> bool:
    return file.start.startswith(npy.MAGIC_PREFIX) or file.suffix == ".npy"


@np.errstate(all="ignore")
def read(file: File, reading: Reading) -> RawTable:
    source, array = Source(file.path, _("NumPy array")), _array(file)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    labels = _labels(array, file) if array.ndim == 1 else None
    if array.dtype.kind in "biu" and array.shape[1:] == (len(reading.classes),) and np.isin(array, (0, 1)).all():
        rows, codes = np.nonzero(array)
        labels = label_lists(rows, pa.array(reading.classes).take(codes), len(array))
    return RawTable(source, {"label": labels}, {"label": "label"}) if labels else matrix_table(source, widen(array))


def _array(file: File) -> np.ndarray:
    """The header is checked first, so that what it claims is never allocated unseen."""
    header = io.BytesIO(file.start)
    try:
        with warnings.catch_warnings(action="ignore"):  # about files from Python 2
            major, _minor = npy.read_magic(header)
            shape, fortran, dtype = (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(header)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise damaged(file.path) from error
    if dtype.hasobject:
        cause = _("{file} holds pickled Python objects, which are not safe to open. Save it as numbers or as text.")
        raise Refusal(cause.format(file=file.path))
    if len(shape) not in (1, 2) or dtype.kind not in ("biufSU" if shape[1:] in ((), (1,)) else "biuf"):
        cause = _("{file} is neither a list of labels nor a matrix of scores with a row for each document.")
        raise Refusal(cause.format(file=file.path))
    if min(shape) <= 0 or not dtype.itemsize:
        raise empty(file.path)
    limits.DOCUMENTS.check(shape[0], file.path)
    limits.SCORES.check(math.prod(shape), file.path)
    data, end = file.data(), header.tell() + math.prod(shape) * dtype.itemsize
    if len(data) < end:
        raise damaged(file.path)
    if len(data) > end:
        raise Refusal(_("{file} holds more than one array. Save them as one.").format(file=file.path))
    return np.frombuffer(data, dtype, offset=header.tell()).reshape(shape, order="F" if fortran else "C")


def _labels(array: np.ndarray, file: File) -> pa.Array | None:
    """None for scores. Whole numbers are labels, even as floats."""
    if array.dtype.kind == "f":
        if not ((array == np.round(array)) & (np.abs(array.astype(np.float64)) < 2**53)).all():
            return None
        array = array.astype(np.int64)
    if array.dtype.kind == "U" and array.view(array.dtype.byteorder.replace("|", "=") + "u4").max() > sys.maxunicode:
        raise damaged(file.path)
    distinct, codes = np.unique(array, return_inverse=True)
    limits.CLASSES.check(len(distinct), file.path)
    names = [label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in distinct.tolist()]
    return column_of(names).take(codes)
