"""Ids and texts as integers that are equal where the keys are."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools, Ints, pair_keys, run_starts
from evenpoint.base.progress import step
from evenpoint.data.texts import Texts
from evenpoint.readers.columns import cells

UNKNOWN = -1
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Keys:
    """The keys of a corpus and of a prediction file, as codes that the two share."""

    corpus: Ints
    file: Ints  # `UNKNOWN` for a key that the corpus lacks

    @classmethod
    def of(cls, corpus: pa.ChunkedArray, file: pa.ChunkedArray) -> "Keys":
        step()
        different, codes = cells.distinct(corpus)
        step()
        if corpus.equals(file):
            return cls(codes, codes)
        return cls(codes, np.asarray(pc.index_in(file.cast(different.type), different).fill_null(UNKNOWN)))

    def within(self, groups: "Keys") -> "Keys":
        """Keys that are equal only within one split or run."""
        width = int(groups.corpus.max()) + 1
        different, codes = np.unique(self.corpus.astype(np.int64) * width + groups.corpus, return_inverse=True)
        wanted = self.file.astype(np.int64) * width + groups.file
        at = np.minimum(np.searchsorted(different, wanted), len(different) - 1)
        known = (different[at] == wanted) & (self.file != UNKNOWN) & (groups.file != UNKNOWN)
        return Keys(codes, np.where(known, at, UNKNOWN))

    def are_ambiguous(self, among: Bools) -> bool:
        """Whether a key of the file stands for several of these documents."""
        return bool((self._counts(among)[self.file] > 1).any())

    def paired(self, among: Bools) -> Ints:
        """Each file row's document among these, if one is left. Equal keys pair off in order of occurrence."""
        step()
        rows, counts = np.flatnonzero(among), self._counts(among)
        rows = np.append(rows[_order(self.corpus[rows])], UNKNOWN)
        turn = occurrences(self.file)
        found = turn < counts[self.file]
        return rows[np.where(found, (np.cumsum(counts) - counts)[self.file] + turn, UNKNOWN)]

    def _counts(self, among: Bools) -> Ints:
        # One more, which stays 0, for `UNKNOWN` to index.
        return np.bincount(self.corpus[among], minlength=int(self.corpus.max()) + 2)


def occurrences(keys: Ints) -> Ints:
    """How many equal keys come before each."""
    order, positions = _order(keys), np.arange(len(keys))
    turn = np.empty(len(keys), dtype=np.int64)
    turn[order] = positions - np.maximum.accumulate(np.where(run_starts(keys[order]), positions, 0))
    return turn


def _order(keys: Ints) -> Ints:
    """A stable argsort. Sorting packed pairs is vectorised, and several times quicker."""
    return np.sort(pair_keys(keys, np.arange(len(keys)))) & 0xFFFFFFFF


def are_distinct(ids: pa.ChunkedArray) -> bool:
    """Sorting fingerprints is many times quicker than hashing strings, and nearly always settles it."""
    width = -(-pc.max(pc.binary_length(ids)).as_py() // 8) * 8
    if 0 < width <= 256:
        prints = np.concatenate([_fingerprints(chunk, width) for chunk in ids.chunks if len(chunk)])
        prints.sort()
        if run_starts(prints).all():
            return True
    step()
    return len(pc.unique(ids)) == len(ids)


def _fingerprints(ids: pa.Array, width: int) -> Ints:
    step()
    words = np.frombuffer(pc.ascii_rpad(ids, width).buffers()[2], np.uint64, len(ids) * width // 8)
    prints = np.zeros(len(ids), dtype=np.uint64)
    for word in words.reshape(len(ids), -1).T:
        prints = (prints ^ prints >> 29) * _MIXER + word
    return prints


def text_keys(texts: Texts) -> pa.ChunkedArray:
    """Texts without the differences that saving a file again makes: white space, and a guarding apostrophe."""
    chunks = []
    for batch in texts.batches():
        step()
        spaced = pc.replace_substring_regex(batch.cast(pa.large_string()), r"^'([=+\-@\s])|\s\s+|[\t\r\n]", r" \1")
        chunks.append(pc.utf8_trim_whitespace(spaced))
    return pa.chunked_array(chunks, pa.large_string())


def without_prefix(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """`request-17` as `17`, if all begin alike. Scripts make a batch's ids so."""
    prefix = re.match(r"\D*[-_]|\D*", ids[0].as_py())[0]  # type: ignore[index]
    return pc.utf8_slice_codeunits(ids, len(prefix)) if pc.all(pc.starts_with(ids, prefix)).as_py() else ids


def as_paths_in(corpus: pa.ChunkedArray, file: pa.ChunkedArray) -> pa.ChunkedArray:
    """The file's ids as paths from the corpus's folder. Scripts write them from elsewhere, and with backslashes."""
    file = pc.replace_substring(file, "\\", "/")
    parts = file[0].as_py().split("/")
    # A bare file name is no path: names recur across classes, unless the corpus says otherwise.
    cuts = [("".join(f"{part}/" for part in parts[:start]), "/".join(parts[start:])) for start in range(len(parts))]
    for lead, rest in cuts:
        if pc.any(pc.equal(corpus, rest)).as_py():
            return pc.if_else(pc.starts_with(file, lead), pc.utf8_slice_codeunits(file, len(lead)), file)
    for lead, rest in cuts[:-1]:
        longer = corpus.filter(pc.ends_with(corpus, f"/{rest}")).to_pylist()
        options = [pc.utf8_replace_slice(file, 0, len(lead), path.removesuffix(rest)) for path in longer[:5]]
        fitting = [ids for ids in options if pc.all(pc.is_in(ids, corpus.combine_chunks())).as_py()]
        if len(fitting) == 1 and pc.all(pc.starts_with(file, lead)).as_py():
            return fitting[0]
    return file
