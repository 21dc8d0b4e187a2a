"""The words that set some documents apart from others."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenpoint.base.arrays import Floats, Ints, ranges
from evenpoint.data.corpus import Corpus
from evenpoint.data.texts import Texts
from evenpoint.text.characters import Characters, normalise
from evenpoint.text.features import count_terms
from evenpoint.text.words import LONGEST, NO_WORD, UNSPACED, split_words, tokenise

LEAST_STRENGTH = 6.6  # G², which chance reaches once in a hundred
FEWEST = 3  # documents that have a word
LEAST_RATIO = 2  # of a word's rate among the documents to its rate among the others
LONE_CHARACTER = 0.3  # the weight of a word of one character, which says less than the pairs that it is part of
LEAST_COHESION = 0.04  # below it, two Chinese characters are mostly the end of one word and the start of the next
MOST_MARKED = 8  # terms in a text
_LONGEST_PHRASE = {True: 8, False: 3}  # in characters of an unspaced script, and in other words
_PARTICLES = "的了和与及之"  # a run of characters that begins or ends with one crosses the edge of a word
_FUNCTION_WORDS = {
    *("a", "an", "the", "this", "that", "and", "or", "but", "to", "of", "for", "in", "on", "at", "up", "as", "by"),
    *("with", "from", "is", "are", "was", "be", "been", "do", "does", "has", "have", "i", "me", "my", "you", "it"),
}


class Background:
    """Some documents, among which to find what sets a part of them apart."""

    def __init__(self, texts: Texts, rows: Ints) -> None:
        self._texts, self._terms, self._size = texts, count_terms(texts), len(rows)
        self._document_counts = np.bincount(self._terms.of(rows), minlength=len(self._terms.first))

    def narrowed(self, rows: Ints) -> "Background":
        return Background(self._texts, rows)

    def telling_words(self, rows: Ints, most: int) -> list[str]:
        """Of a part of the documents, the strongest first."""
        return _name_terms(self._texts, *self._strengths(rows, self._document_counts, self._size), rows, most)

    def shared_words(self, one: Ints, other: Ints, most: int) -> list[str]:
        """Those that set each of two parts apart from all the rest, and so not from each other."""
        strengths = []
        for rows, rivals in ((one, other), (other, one)):
            rest = self._document_counts - np.bincount(self._terms.of(rivals), minlength=len(self._document_counts))
            strengths.append(self._strengths(rows, rest, self._size - len(rivals)))
        terms, first, second = np.intersect1d(strengths[0][0], strengths[1][0], return_indices=True)
        weaker = np.minimum(strengths[0][1][first], strengths[1][1][second])
        return _name_terms(self._texts, terms, weaker, np.append(one, other), most)

    def _strengths(self, rows: Ints, document_counts: Ints, size: int) -> tuple[Ints, Floats]:
        terms, inside = np.unique(self._terms.of(rows), return_counts=True)
        strength = _keyness(inside, len(rows), np.maximum(document_counts[terms] - inside, 0), size - len(rows))
        return terms[strength > 0], strength[strength > 0]


def _name_terms(texts: Texts, terms: Ints, strength: Floats, rows: Ints, most: int) -> list[str]:
    """The strongest terms as these documents write them, without those that repeat a part of another."""
    if not len(terms):
        return []
    table, tokens = count_terms(texts), tokenise(texts)
    whole = ~tokens.unspaced[table.first[terms]] | (table.cohesion[terms] >= LEAST_COHESION)
    terms, strength = terms[whole], strength[whole]
    lengths = np.asarray(pc.utf8_length(tokens.spellings.take(table.first[terms])))
    strength = strength * np.where((table.second[terms] == NO_WORD) & (lengths == 1), LONE_CHARACTER, 1)
    names, tried = list[str](), min(np.count_nonzero(strength > LEAST_STRENGTH / 2), 8 * most)
    for term in terms[np.argsort(-strength, kind="stable")[:tried]].tolist():
        name = spell(texts, _extend_to_phrase(texts, table.words_of(term), rows))
        if _is_meaningful(name) and not any(_overlap(name, other) for other in names):
            names.append(name)
        if len(names) == most:
            break
    return names


def spell(texts: Texts, words: list[int]) -> str:
    tokens = tokenise(texts)
    spellings = [tokens.spellings[word].as_py() for word in words]
    return ("" if tokens.unspaced[words].any() else " ").join(spellings)


def spans_for(corpus: Corpus, row: int, code: int, against: int | None = None) -> list[tuple[int, int]]:
    """Where a document's words speak for a class, against one other class or all, going by the other documents."""
    assert corpus.texts is not None
    table, members = count_terms(corpus.texts), corpus.gold.members(code)
    others = np.flatnonzero(corpus.labelled) if against is None else corpus.gold.members(against)
    members, others = members[members != row], np.setdiff1d(others, np.append(members, row))
    terms, tokens = table.of(np.array([row])), tokenise(corpus.texts)
    # Half of a Chinese word would be marked for one class, and half for the other.
    is_word = (table.second[terms] != NO_WORD) & (table.cohesion[terms] >= LEAST_COHESION)
    terms = terms[is_word | ~tokens.unspaced[table.first[terms]]]
    inside, outside = (np.bincount(table.of(rows), minlength=len(table.first))[terms] for rows in (members, others))
    strength = _keyness(inside, len(members), outside, len(others))
    best = np.argsort(-strength)[: min(MOST_MARKED, np.count_nonzero(strength > strength.max(initial=0) / 10))]
    phrases = [tokens.spellings.take(table.words_of(term)).to_pylist() for term in terms[best].tolist()]
    return _find_phrases(corpus.texts.at(row)[:LONGEST], phrases) if phrases else []


def _keyness(inside: Ints, size: int, outside: Ints, others: int) -> Floats:
    """Dunning's G² for how many of some documents and of the others have each term; 0 where it tells nothing."""
    if size < 1 or others < 1:
        return np.zeros(len(inside))

    def likelihood(hits: Ints, trials: int) -> Floats:
        counts = np.array([hits, trials - hits])
        return np.asarray((counts * np.log(np.maximum(counts, 1) / trials)).sum(axis=0))

    outside = np.minimum(outside, others)
    together = likelihood(inside + outside, size + others)
    strength = 2 * (likelihood(inside, size) + likelihood(outside, others) - together)
    tells = (inside >= FEWEST) & (inside / size >= LEAST_RATIO * outside / others) & (strength >= LEAST_STRENGTH)
    # Common words reach a high G² by their numbers alone, so it is discounted by how much the others use them.
    return np.where(tells, strength * (1 - outside / others * size / np.maximum(inside, 1)), 0)


def _extend_to_phrase(texts: Texts, words: list[int], rows: Ints) -> list[int]:
    """A term may be a piece of a longer word or phrase: it grows while its neighbour is mostly the same."""
    tokens = tokenise(texts)
    unspaced, rows = bool(tokens.unspaced[words[0]]), rows[:: len(rows) // 1000 + 1]
    at = ranges(tokens.starts[rows], tokens.starts[rows + 1] - tokens.starts[rows])
    at = at[tokens.words[at] == words[0]]
    for offset, word in enumerate(words[1:], 1):
        at = at[tokens.beside(at + offset - 1, 1) == word]
    for side in (1, -1):
        while len(words) < _LONGEST_PHRASE[unspaced] and len(at) > (1 if unspaced else 2):
            neighbours = tokens.beside(at + (len(words) - 1) * (side > 0), side)
            values, counts = np.unique(neighbours, return_counts=True)
            word = int(values[counts.argmax()])
            if word == NO_WORD or tokens.unspaced[word] != unspaced or counts.max() < 0.75 * len(at):
                break
            if spell(texts, [word]) in _PARTICLES:
                break
            words, at = [*words, word] if side > 0 else [word, *words], at[neighbours == word] - (side < 0)
    return words


def _is_meaningful(name: str) -> bool:
    return name == name.strip(_PARTICLES) and not set(name.split()) <= _FUNCTION_WORDS


def _overlap(one: str, other: str) -> bool:
    if UNSPACED.search(one) and UNSPACED.search(other):
        return one in other or any(other[at : at + 2] in one for at in range(max(len(other) - 1, 1)))
    return not (set(one.split()) - _FUNCTION_WORDS).isdisjoint(other.split())


def _find_phrases(text: str, phrases: list[list[str]]) -> list[tuple[int, int]]:
    """In the text as it is written. Normalising it a character at a time keeps the way back."""
    pieces = normalise(pa.array(list(text))).to_pylist()
    plain, origin = "".join(pieces), np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
    starts, ends, _follows = split_words(Characters.of(pa.array([plain])))
    words = [plain[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    marked = np.zeros(len(text) + 2, dtype=np.int8)
    for phrase in phrases:
        for at in (at for at, word in enumerate(words) if word == phrase[0] and words[at : at + len(phrase)] == phrase):
            marked[origin[starts[at]] + 1 : origin[ends[at + len(phrase) - 1] - 1] + 2] = 1
    return [(start, end) for start, end in np.flatnonzero(np.diff(marked)).reshape(-1, 2).tolist()]
