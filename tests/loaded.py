"""Loading small files that a test writes, and looking at the result in words."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from evenpoint.analysis.scope import apply_scope
from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.settings import ALL_SPLITS, Scope
from evenpoint.joining.loading import ReadFiles, load
from evenpoint.readers.formats.columnar import frame_table

GOLD = "id,text,label\nd1,late goal,sport\nd2,rates fall,finance\nd3,cup final,sport\nd4,bonds rise,finance\n"


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def inputs_of(folder, *predictions, corpus=None, **options):
    """A file is its content, a (name, content) pair, or a path. Options are those of `Inputs` and `Reading`."""
    reading = Reading(**{field.name: options.pop(field.name) for field in fields(Reading) if field.name in options})

    def file(given, name):
        given = (name, given) if isinstance(given, str | bytes) else given
        return InputFile(write(folder, *given) if isinstance(given, tuple) else given, reading)

    files = tuple(file(given, f"{'pqrs'[at]}.csv") for at, given in enumerate(predictions))
    return Inputs(None if corpus is None else file(corpus, "gold.csv"), files, **options)


def loaded(folder, *predictions, **options):
    """The labelled documents of every split, under the policy on missing predictions."""
    return apply_scope(load(inputs_of(folder, *predictions, **options)), Scope(ALL_SPLITS)).judged


def refusal(folder, *predictions, **options):
    with pytest.raises(Refusal) as caught:
        loaded(folder, *predictions, **options)
    assert "--" not in caught.value.cause.replace(str(folder), "")
    return caught.value


def words(evaluation, labels):
    return ["|".join(evaluation.classes[code] for code in labels.of(row)) for row in range(labels.documents)]


def gold(evaluation):
    return words(evaluation, evaluation.gold)


def predicted(evaluation, model=0):
    return words(evaluation, evaluation.models[model].predicted)


def scores(evaluation, model=0):
    columns = evaluation.models[model].scores.columns
    dense = {evaluation.classes[code]: column.dense(len(evaluation)) for code, column in columns.items()}
    return {name: [None if np.isinf(value) else round(value, 9) for value in values] for name, values in dense.items()}


def texts(evaluation):
    return evaluation.corpus.texts.take(evaluation.rows)


def findings(evaluation):
    return {finding.code: finding for finding in evaluation.corpus.findings + evaluation.findings}


def from_frame(frame, reading=None):
    files = ReadFiles()
    files.in_memory[Path("data")] = frame_table(frame, "data")
    return load(Inputs(None, (InputFile(Path("data"), reading or Reading()),)), files)
