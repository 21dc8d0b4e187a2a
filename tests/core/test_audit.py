from collections import defaultdict
from dataclasses import replace

import pandas as pd
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from evenpoint.analysis.audit import audit
from evenpoint.data.corpus import Corpus
from evenpoint.data.labels import Labels
from evenpoint.data.texts import TextColumn


def corpus_of(texts, labels, splits=None, multi_label=False):
    pairs = [(row, code) for row, codes in enumerate(labels) for code in codes]
    gold = Labels.from_pairs(len(texts), [row for row, _ in pairs], [code for _, code in pairs])
    column = pa.chunked_array([texts[:2], texts[2:]], pa.large_string())
    return Corpus(
        "c", ("a", "b", "c"), gold, multi_label, texts=TextColumn(column), splits=splits and pd.Categorical(splits)
    )


def test_each_kind_of_fault_is_found():
    texts = ["你好 世界", "other", " 你好\u3000\r\n世界\n", "", " \t", "bad \ufffd", "nul\0", "other", "你好世界"]
    splits = ["train", "test", "test", "train", "test", "dev", "dev", "test", "test"]
    found = audit(corpus_of(texts, [[0], [1], [1], [0], [1], [0], [0], [1], [0]], splits))
    assert found.duplicates.tolist() == [0, 2, 1, 7]
    assert found.distinct(found.duplicates) == 2
    assert found.conflicting.tolist() == [0, 2]
    assert found.leaked.tolist() == [2]
    assert found.empty.tolist() == [3, 4]
    assert found.damaged.tolist() == [5, 6]
    assert found.lengths.tolist() == [len(text) for text in texts]


def test_a_corpus_without_texts_has_no_audit():
    assert audit(Corpus("c", ("a",), Labels.from_codes([0]))) is None


def test_texts_are_passed_over_once_however_the_labels_change(monkeypatch):
    corpus = corpus_of(["x", "x"], [[0], [1]])
    assert len(audit(corpus).conflicting) == 2
    monkeypatch.setattr(TextColumn, "batches", None)
    assert len(audit(replace(corpus, gold=Labels.from_codes([1, 1]))).conflicting) == 0


documents = st.tuples(
    st.text("a字 \n\u00a0\0", max_size=4), st.sets(st.integers(0, 2)), st.sampled_from(["train", "dev", "test"])
)


@given(st.lists(documents, min_size=1, max_size=30), st.booleans())
def test_equals_a_plain_reference(rows, multi_label):
    texts, labels, splits = (list(column) for column in zip(*rows, strict=True))
    labels = [tuple(sorted(codes)[: None if multi_label else 1]) for codes in labels]
    copies = defaultdict(list)
    for row, text in enumerate(texts):
        copies[" ".join(text.split())].append(row)
    empty = copies.pop("", [])
    labelled = [[row for row in group if multi_label or labels[row]] for group in copies.values()]
    trained = [group for group in copies.values() if any(splits[row] == "train" for row in group)]

    found = audit(corpus_of(texts, labels, splits, multi_label))

    assert found.empty.tolist() == empty
    assert found.duplicates.tolist() == [row for group in copies.values() if len(group) > 1 for row in group]
    assert found.conflicting.tolist() == [
        row for group in labelled if len({labels[row] for row in group}) > 1 for row in group
    ]
    assert found.leaked.tolist() == sorted(row for group in trained for row in group if splits[row] == "test")
