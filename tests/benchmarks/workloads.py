"""The benchmarks' files: generated from a seed, once, into a folder that is kept between runs."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

FOLDER = Path(tempfile.gettempdir()) / "evenpoint-benchmarks"
ROWS_AT_ONCE = 250_000
WORDS = pa.array([f"word{number}" for number in range(5000)])


def kept(suffix):
    def decorate(write):
        @functools.wraps(write)
        def path_of(*arguments):
            path = FOLDER / ("-".join([write.__name__, *map(str, arguments)]) + suffix)
            if not path.exists():
                FOLDER.mkdir(exist_ok=True)
                write(draft := path.with_name(path.name + ".part"), *arguments)
                draft.rename(path)
            return path

        return path_of

    return decorate


def names(classes):
    return pa.array([f"c{code:0{len(str(classes - 1))}}" for code in range(classes)])


def gold_codes(start, rows, classes):
    shares = 1 / np.arange(5, classes + 5)
    return np.random.default_rng([0, start]).choice(classes, rows, p=shares / shares.sum())


def write_csv(path, documents, columns_of):
    options = csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        for start in range(0, documents, ROWS_AT_ONCE):
            rows = min(ROWS_AT_ONCE, documents - start)
            ids = pc.binary_join_element_wise("d", pa.array(np.arange(start, start + rows)).cast(pa.string()), "")
            columns = {"id": ids, **columns_of(start, rows)}
            file.write(b"" if start else ",".join(columns).encode() + b"\n")
            csv.write_csv(pa.table(columns), file, options)


@kept(".csv")
def dense(path, documents, classes=20, model=0):
    """Id, label, prediction and a probability per class: 200 MB at a million documents."""

    def columns(start, rows):
        gold, random = gold_codes(start, rows, classes), np.random.default_rng([1 + model, start])
        logits = random.normal(size=(rows, classes))
        logits[np.arange(rows), gold] += 2.6 - 0.002 * model
        scores = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        labels = names(classes)
        named = {f"score_{name}": column.round(6) for name, column in zip(labels.to_pylist(), scores.T, strict=True)}
        return {"label": labels.take(gold), "prediction": labels.take(scores.argmax(axis=1)), **named}

    write_csv(path, documents, columns)


@kept(".csv")
def corpus_with_texts(path, documents, classes=20):
    """The documents of `dense`."""

    def columns(start, rows):
        words = [WORDS.take(each) for each in np.random.default_rng(start).integers(0, len(WORDS), (12, rows))]
        texts = pc.binary_join_element_wise(*words, " ")
        return {"text": texts, "label": names(classes).take(gold_codes(start, rows, classes))}

    write_csv(path, documents, columns)


@kept(".csv")
def labels_only(path, documents, classes, accuracy=0.7):
    def columns(start, rows):
        random = np.random.default_rng(start)
        gold, guesses = random.integers(0, classes, (2, rows))
        predicted = np.where(random.random(rows) < accuracy, gold, guesses)
        return {"label": names(classes).take(gold), "prediction": names(classes).take(predicted)}

    write_csv(path, documents, columns)


@kept(".txt")
def sparse_corpus(path, documents, classes, labels_each):
    """In fastText's form, as are the predictions of `top_five`."""
    rows = _neighbours(documents, classes)[:, :labels_each].tolist()
    path.write_text(
        "".join(" ".join(f"__label__c{code}" for code in row) + f" text {at}\n" for at, row in enumerate(rows)), "utf-8"
    )


@kept(".txt")
def top_five(path, documents, classes):
    random = np.random.default_rng(1)
    codes = _neighbours(documents, classes)
    scores = random.dirichlet([4, 2, 1, 1, 1, 1], documents)
    best = np.argsort(-scores, axis=1)[:, :5]
    rows = zip(np.take_along_axis(codes, best, 1).tolist(), np.take_along_axis(scores, best, 1).tolist(), strict=True)
    lines = (" ".join(f"__label__c{code} {score:.6f}" for code, score in zip(*row, strict=True)) for row in rows)
    path.write_text("\n".join(lines) + "\n", "utf-8")


def _neighbours(documents, classes):
    """Six different classes for each document, its own first."""
    steps = np.random.default_rng(0).integers(1, 30, (documents, 6)).cumsum(axis=1)
    return (gold_codes(0, documents, classes)[:, None] + steps - steps[:, :1]) % classes


@kept("")
def class_folders(path, files, classes=10):
    """As large as the full SogouC: Chinese texts in GBK, of about 3 kB each."""
    random = np.random.default_rng(0)
    common = np.array([bytes([high, low]).decode("gbk") for high in range(0xB0, 0xD7) for low in range(0xA1, 0xFF)])
    sentences = ["".join(random.choice(common, 30)) + "。\r\n" for _ in range(5000)]
    for number in range(files):
        (folder := path / f"C{number % classes:06}").mkdir(parents=True, exist_ok=True)
        text = "".join(sentences[each] for each in random.integers(0, len(sentences), random.integers(10, 80)))
        (folder / f"{number // classes}.txt").write_bytes(text.encode("gbk"))
