"""Texts as sequences of words. A Chinese character is a word, so that no segmenter is needed."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Bools, Ints, run_starts
from evenpoint.base.i18n import _
from evenpoint.base.patterns import LazyPattern
from evenpoint.data.texts import Texts, kept_with_texts
from evenpoint.text.characters import Characters, normalised_batches

LONGEST = 10_000  # characters that are read of each text
NO_WORD = -1

# Scripts that put no space between words: Thai and Lao, Myanmar, Khmer, kana and Han.
UNSPACED = LazyPattern("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_OTHER, _SPACE, _LETTER, _WORD = range(4)
_APOSTROPHES = [ord("'"), ord("’")]


@dataclass(frozen=True, eq=False)
class Tokens:
    """The words of some texts, in order."""

    rows: Ints  # each token's text
    words: Ints  # its place in `spellings`
    follows: Bools  # whether only spaces or hyphens part it from the token before
    spellings: pa.Array
    starts: Ints  # each text's first token, and last the end

    @cached_property
    def unspaced(self) -> Bools:
        """By word: whether it is a character of a script without spaces."""
        return np.asarray(pc.match_substring_regex(self.spellings, UNSPACED.pattern))

    def beside(self, tokens: Ints, side: int) -> Ints:
        """The word that follows each token (1) or that it follows (−1), or else `NO_WORD`."""
        later = tokens + (side > 0)
        adjacent = (later < len(self.words)) & self.follows.take(later, mode="clip")
        return np.where(adjacent, self.words.take(tokens + side, mode="clip"), NO_WORD)


def split_words(batch: Characters) -> tuple[Ints, Ints, Bools]:
    """Where each word starts and ends, and whether only spaces or hyphens part it from the one before."""
    kinds, new_text = batch.classify(_kind_of), run_starts(batch.owners)
    apostrophes = np.flatnonzero(np.isin(batch.points[1:-1], _APOSTROPHES) & ~new_text[1:-1] & ~new_text[2:]) + 1
    kinds[apostrophes[(kinds[apostrophes - 1] == _LETTER) & (kinds[apostrophes + 1] == _LETTER)]] = _LETTER
    continues = np.zeros(len(kinds) + 1, dtype=bool)
    continues[1:-1] = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER) & ~new_text[1:]
    starts, lasts = (np.flatnonzero((kinds >= _LETTER) & ~inner) for inner in (continues[:-1], continues[1:]))
    breaks = np.cumsum((kinds == _OTHER) | new_text, dtype=np.int32)
    return starts, lasts + 1, ~run_starts(breaks[starts])


@kept_with_texts
def tokenise(texts: Texts) -> Tokens:
    rows, follows, words = list[Ints]([np.empty(0, dtype=np.int32)]), list[Bools]([np.empty(0, dtype=bool)]), []
    for first, batch in normalised_batches(texts, _("Reading the words"), LONGEST):
        starts, ends, adjacent = split_words(batch)
        rows.append(batch.owners[starts] + first)
        follows.append(adjacent)
        words.append(batch.cut(starts, ends).dictionary_encode())
    encoded = pa.chunked_array(words, pa.dictionary(pa.int32(), pa.large_string())).combine_chunks()
    owners = np.concatenate(rows)
    bounds = np.searchsorted(owners, np.arange(len(texts) + 1, dtype=np.int32))
    return Tokens(owners, encoded.indices.to_numpy(), np.concatenate(follows), encoded.dictionary, bounds)


def _kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if category == "So" or (category[0] in "LM" and UNSPACED.match(character)):  # emoji too
        return _OTHER if character == "\ufffd" else _WORD
    return _LETTER if category[0] in "LMN" else _SPACE if character.isspace() or character == "-" else _OTHER
