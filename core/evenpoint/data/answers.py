"""A language model's raw answers, kept beside the predictions that were read from them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from evenpoint.base.arrays import Ints
from evenpoint.data.labels import NO_LABEL, Labels

# Which class counts where an answer names several. Under "one", none does.
AnswerRule = Literal["one", "first", "last"]
NO_ANSWER = -1
NONE, ONE, SEVERAL = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Answers:
    """The different answers of one model, what each names, and which of them each document got."""

    raw: pa.Array
    gist: pa.Array  # without reasoning, markers and surrounding punctuation: what a mapping applies to
    named: Ints  # how many classes each names: `NONE`, `ONE` or `SEVERAL`
    first: Ints  # the code of the first class that each names, or of a stray label, or `NO_LABEL`
    last: Ints
    given: Ints  # by document: its answer's place in the above, or `NO_ANSWER`
    rule: AnswerRule = "one"

    def take(self, rows: Ints) -> "Answers":
        """The answers to these documents, in this order. `NO_ANSWER` stands for a document without one."""
        return replace(self, given=np.append(self.given, NO_ANSWER)[rows])

    def recoded(self, new_codes: ArrayLike) -> "Answers":
        """Each class's code replaced by `new_codes[code]`."""
        codes = np.append(new_codes, NO_LABEL)
        return replace(self, first=codes[self.first], last=codes[self.last])

    def text(self, row: int) -> str:
        """One document's answer, as the model wrote it."""
        return "" if self.given[row] == NO_ANSWER else str(self.raw[self.given[row]].as_py())

    def naming(self, classes: int) -> Ints:
        """The documents whose answer names `NONE`, `ONE` or `SEVERAL` classes."""
        return np.flatnonzero((self.given != NO_ANSWER) & (self.named[self.given] == classes))

    def counts(self) -> dict[str, int]:
        return {"one": len(self.naming(ONE)), "several": len(self.naming(SEVERAL)), "none": len(self.naming(NONE))}

    def unread_rows(self, multi_label: bool) -> Ints:
        """The documents whose answer names no class, or several where only one can be right."""
        return np.concatenate([self.naming(NONE), *([] if multi_label else [self.naming(SEVERAL)])])

    def unread(self, most: int, multi_label: bool) -> list[tuple[str, Ints]]:
        """The commonest of their answers, each with its documents."""
        rows = self.unread_rows(multi_label)
        gists = self.gist.dictionary_encode()
        codes = gists.indices.to_numpy()[self.given[rows]]
        counts = np.bincount(codes)
        commonest = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        return [(gists.dictionary[code].as_py(), np.sort(rows[codes == code])) for code in commonest.tolist()]

    def predicted(self, rule: AnswerRule) -> Labels:
        """One class a document at most."""
        by_rule = {"first": self.first, "last": self.last, "one": np.where(self.named < SEVERAL, self.first, NO_LABEL)}
        return Labels.from_codes(np.append(by_rule[rule], NO_LABEL)[self.given])
