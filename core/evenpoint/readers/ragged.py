"""Columns in which a document has any number of labels or scores."""

import numpy as np
import pyarrow as pa

from evenpoint.arrays import Ints


def label_lists(rows: Ints, labels: pa.Array, documents: int) -> pa.Array:
    """A list for each document, from labels in the order of their rows."""
    return pa.ListArray.from_arrays(np.searchsorted(rows, np.arange(documents + 1)).astype(np.int32), labels)
