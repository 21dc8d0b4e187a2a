"""Texts as sparse vectors: TF-IDF of words, of pairs of words, and of the character n-grams inside words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from evenpoint.base.arrays import Bools, Floats, Ints, pair_keys, ranges
from evenpoint.base.progress import step
from evenpoint.data.texts import Texts, kept_with_texts
from evenpoint.text.characters import Characters, hash_runs
from evenpoint.text.words import NO_WORD, tokenise

Matrix = NDArray[np.float32]

NGRAMS = (3, 4)
TERM_WEIGHT, NGRAM_WEIGHT = 0.8, 0.6  # the lengths of a vector's two parts, which make 1 together
LEAST_COSINE = 0.1  # of texts that count as similar
_ROWS_A_STEP = 2000


@dataclass(frozen=True, eq=False)
class Terms:
    """The words and pairs of adjacent words that two texts or more have."""

    counts: csr_array  # texts × terms
    first: Ints  # each term's words, as `Tokens` numbers them
    second: Ints  # `NO_WORD` for a single word
    cohesion: Floats  # the share of its rarer word's occurrences that are in the term

    def of(self, rows: Ints) -> Ints:
        """Each of these texts' terms, end to end."""
        bounds = self.counts.indptr
        terms: Ints = self.counts.indices[ranges(bounds[rows], bounds[rows + 1] - bounds[rows])]
        return terms

    def words_of(self, term: int) -> list[int]:
        return [int(word) for word in (self.first[term], self.second[term]) if word != NO_WORD]


@dataclass(frozen=True, eq=False)
class Features:
    """A matrix of texts × features. Its n-gram part is kept as two factors, which are several times smaller."""

    terms: csr_array  # texts × terms
    words: csr_array  # texts × words
    ngrams: csr_array  # words × n-grams

    def __len__(self) -> int:
        return int(self.terms.shape[0])

    @property
    def cost(self) -> int:
        """Of one product, for each column."""
        return int(self.terms.nnz + self.words.nnz + self.ngrams.nnz)

    def take(self, rows: Ints) -> "Features":
        return Features(self.terms[rows], self.words[rows], self.ngrams)

    def score(self, weights: Matrix) -> Matrix:
        """Each text's product with these columns of weights."""
        split = self.terms.shape[1]
        scores: Matrix = self.terms @ weights[:split]
        scores += self.words @ (self.ngrams @ weights[split:])
        return scores

    def total(self, weights: Matrix) -> Matrix:
        """Each feature's sum over the texts, under these columns of weights."""
        return np.concatenate([self.terms.T @ weights, self.ngrams.T @ (self.words.T @ weights)])


@kept_with_texts
def count_terms(texts: Texts) -> Terms:
    tokens = tokenise(texts)
    seconds = np.flatnonzero(tokens.follows)
    step()
    numbers, pairs = pd.factorize(pair_keys(tokens.words[seconds - 1], tokens.words[seconds]))
    words = len(tokens.spellings)
    rows, columns = np.append(tokens.rows, tokens.rows[seconds]), np.append(tokens.words, numbers + words)
    counts = _count(rows, columns, (len(texts), words + len(pairs)))
    shared = np.flatnonzero(_document_counts(counts) > 1)
    first, second = np.append(np.arange(words), pairs >> 32), np.append(np.full(words, NO_WORD), pairs & 0xFFFFFFFF)
    first, second, occurrences = first[shared], second[shared], np.bincount(columns)
    rarer = np.minimum(occurrences[first], occurrences[np.where(second == NO_WORD, first, second)])
    return Terms(counts[:, shared], first, second, occurrences[shared] / rarer)


@kept_with_texts
def extract_features(texts: Texts) -> Features:
    """No label goes into them, so they serve every fold and outlast every edit."""
    tokens, terms = tokenise(texts), _sublinear(count_terms(texts).counts)
    terms.data *= _idf(_document_counts(terms), len(texts))[terms.indices]
    _scale_rows(terms, _lengths(terms) / TERM_WEIGHT)

    words = _sublinear(_count(tokens.rows, tokens.words, (len(texts), len(tokens.spellings))))
    ngrams = _count_ngrams(tokens.spellings)
    # A text counts once for each word that has the n-gram.
    document_counts = np.minimum(ngrams.T @ _document_counts(words), len(texts))
    ngrams.data *= _idf(document_counts, len(texts))[ngrams.indices]
    ngrams = ngrams[:, np.flatnonzero(document_counts > 1)]
    lengths = [_lengths(words[start : start + _ROWS_A_STEP] @ ngrams) for start in range(0, len(texts), _ROWS_A_STEP)]
    _scale_rows(words, np.concatenate(lengths) / NGRAM_WEIGHT)
    return Features(terms, words, ngrams)


def most_similar(texts: Texts, row: int, among: Bools) -> Ints:
    """The other rows that are like this one, the closest first, by the cosine of their vectors."""
    features = extract_features(texts)
    vector = features.take(np.array([row])).total(np.ones((1, 1), dtype=np.float32))
    cosines = np.minimum(features.score(vector)[:, 0], 1)
    cosines[row] = 0
    rows = np.flatnonzero(among & (cosines >= LEAST_COSINE))
    return rows[np.argsort(-cosines[rows], kind="stable")]


def _count_ngrams(words: pa.Array) -> csr_array:
    space, nothing = (pa.scalar(text, words.type) for text in (" ", ""))
    padded = Characters.of(pc.binary_join_element_wise(space, words, space, nothing))
    owners, hashes = zip(*(hash_runs(padded.points, padded.owners, length) for length in NGRAMS), strict=True)
    numbers, distinct = pd.factorize(np.concatenate(hashes))
    return _count(np.concatenate(owners), numbers, (len(words), len(distinct)))


def _count(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    step()
    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return csr_array((np.ones(len(rows), dtype=np.float32), places), shape=shape)


def _document_counts(counts: csr_array) -> Ints:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _sublinear(counts: csr_array) -> csr_array:
    return csr_array((1 + np.log(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def _idf(document_counts: NDArray[Any], texts: int) -> Matrix:
    return (1 + np.log((1 + texts) / (1 + document_counts))).astype(np.float32)


def _lengths(vectors: csr_array) -> Matrix:
    step()
    squares = csr_array((vectors.data**2, vectors.indices, vectors.indptr), shape=vectors.shape)
    lengths: Matrix = np.sqrt(np.maximum(squares @ np.ones(vectors.shape[1], dtype=np.float32), 1e-9))
    return lengths


def _scale_rows(vectors: csr_array, divisors: Matrix) -> None:
    vectors.data /= np.repeat(divisors, np.diff(vectors.indptr))
