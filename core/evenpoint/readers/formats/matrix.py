"""Bare scores: a row per document, and columns that have no names."""

import numpy as np
import pyarrow as pa

from evenpoint.base import limits
from evenpoint.base.arrays import Floats
from evenpoint.data.corpus import Source
from evenpoint.readers.columns.names import unnamed
from evenpoint.readers.table import Table


def matrix_table(source: Source, matrix: Floats) -> Table:
    """`matrix` has one dimension or two. The class list names its columns later."""
    limits.DOCUMENTS.check(len(matrix), source.path)
    limits.SCORES.check(matrix.size, source.path)
    columns = matrix.T if matrix.ndim == 2 else matrix[None]
    limits.CLASSES.check(len(columns), source.path)
    return Table(source, {unnamed(at): pa.array(np.array(column, np.float64)) for at, column in enumerate(columns)})
