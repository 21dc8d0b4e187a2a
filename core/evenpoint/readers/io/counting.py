"""Counting a text's records without keeping them, so that a file with too many is refused before it fills memory."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

_PLAIN = {json: bytes(set(range(256)) - set(marks)) for json, marks in ((False, b'"\n'), (True, b'"{}[],'))}
_NESTING = np.zeros(256, dtype=np.int8)
_NESTING[list(b"{[")], _NESTING[list(b"}]")] = 1, -1


def running_counts(blocks: Iterable[bytes], json: bool) -> Iterator[int]:
    """The records so far, after each block: lines outside quotes, or JSON's top values or those of its top array."""
    count = depth = quoted = 0
    array = None
    for block in blocks:
        if json and b"\\" in block:
            block = block.replace(b"\\\\", b"").replace(b'\\"', b"")
        if not json and b"\n\n" in block:
            block = re.sub(rb"\n\n+", b"\n", block)
        # An empty pair of quotes changes nothing, and most are empty once the plain letters have gone.
        marks = np.frombuffer(block.translate(None, _PLAIN[json]).replace(b'""', b""), np.uint8)
        if len(marks):
            array = marks[0] == ord("[") if array is None else array
            inside = (np.cumsum(marks == ord('"'), dtype=np.uint8) + quoted) & 1
            marks, quoted = marks[inside == 0], inside[-1]
            depths = np.cumsum(changes := _NESTING[marks], dtype=np.int32) + depth
            ends = (marks == ord("\n")) | ((depths == 0) & (changes < 0))
            count += int(np.count_nonzero(ends | (array & (depths == 1) & (marks == ord(",")))))
            depth = depths[-1] if len(depths) else depth
        yield count
