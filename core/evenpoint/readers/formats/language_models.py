"""What language models' tools write: chat-completion batches, LLaMA-Factory and lm-evaluation-harness."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.answer_text import fields_in, final_part, without_reasoning
from evenpoint.data.corpus import Source
from evenpoint.data.inputs import Reading
from evenpoint.readers.columns.names import role_named
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.formats.parsing import enumerate_records, irregular_record, matrix_scores
from evenpoint.readers.formats.records import Records
from evenpoint.readers.table import RawTable, Role

# Where an answer may be: in OpenAI's three kinds of response, which most other services copy, and in Anthropic's.
_TO_ANSWER = ("response", "result", "body", "choices", "output", "message", "tool_calls", "function", "content", "text")
_HARNESS = ("doc_id", "doc", "target", "arguments", "filtered_resps")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")


def _has(item: Any, keys: Collection[str]) -> bool:
    return isinstance(item, dict) and item.keys() >= set(keys)


def _checked(records: Records, source: Source, keys: Collection[str]) -> Iterator[Any]:
    """The records, each of which must have these fields."""
    for number, item in enumerate_records(records.items, source.path):
        if not _has(item, keys):
            raise irregular_record(source, number)
        yield item


def recognises_batch(records: Records) -> bool:
    first = records.items[0]
    wrapped = _has(first, ["custom_id"]) and not isinstance(first.get("response") or first.get("result"), str)
    return wrapped and bool(first.keys() & {"response", "result", "error"})


def read_batch(records: Records, reading: Reading) -> RawTable:
    """A failed request has an empty answer. Results come in any order, unless their ids number them."""
    source, answers = records.file.source(_("Batch of chat completions")), dict[str, list[str]]()
    for item in _checked(records, source, ["custom_id"]):
        answers.setdefault(str(item["custom_id"]), []).append(_answer_in(item))
    # A request that was sent again leaves its failure behind.
    rows = [(name, answer) for name, given in answers.items() for answer in list(filter(None, given)) or [""]]
    numbers = [_NUMBERED.fullmatch(name) for name, _answer in rows]
    places = {(match[1], int(match[2])): row for match, row in zip(numbers, rows, strict=True) if match}
    prefix, start = min(places, default=("", 2))
    ordered = start < 2 and all((prefix, start + at) in places for at in range(len(rows)))
    names, texts = zip(*([places[place] for place in sorted(places)] if ordered else rows), strict=True)
    columns = {"custom_id": column_of(list(names)), "response": column_of(list(texts))}
    return RawTable(source, columns, {"custom_id": "id", "response": "predicted"}, ordered=ordered)


def _answer_in(value: Any) -> str:
    """What was passed to a tool, or else the text. A message may come in several blocks, which have a type."""
    if isinstance(value, list):
        blocks = [item for item in value if _has(item, ["type"])]
        calls = [block for block in blocks if block["type"] in ("tool_use", "function_call", "function")]
        return "".join(map(_answer_in, calls[:1] or blocks or value[:1]))
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    aside = value.get("type") in ("reasoning", "server_tool_use") or value.get("phase") == "commentary"
    if aside or value.get("error") or value.get("status_code", 200) != 200:
        return ""
    if value.get("type") == "tool_use":
        return json.dumps(value.get("input"), ensure_ascii=False)
    return next(filter(None, (_answer_in(value.get(key)) for key in (*_TO_ANSWER, "arguments"))), "")


def recognises_llama_factory(records: Records) -> bool:
    return _has(records.items[0], ["predict", "label"]) and records.items[0].keys() <= {"prompt", "predict", "label"}


def read_llama_factory(records: Records, reading: Reading) -> RawTable:
    """Its labels are the answers that the model was taught, so they may have its markers and special tokens."""
    source = records.file.source("LLaMA-Factory")
    items = list(_checked(records, source, records.items[0].keys()))
    fields = {key: [item[key] for item in items] for key in items[0]}
    taught = {label: _taught_label(label) for label in fields["label"] if isinstance(label, str)}
    fields["label"] = [taught[label] if isinstance(label, str) else label for label in fields["label"]]
    return RawTable(source, {key: column_of(values) for key, values in fields.items()})


def _taught_label(answer: str) -> str:
    values = list(fields_in(answer := without_reasoning(answer)).values())
    return (values[0] if len(values) == 1 else final_part(answer)).strip().removesuffix("。")


def recognises_harness(records: Records) -> bool:
    return _has(records.items[0], _HARNESS)


def read_harness(records: Records, reading: Reading) -> RawTable:
    """A sample is logged once for each filter of its task, and each filter is a model."""
    source = records.file.source("lm-evaluation-harness")
    try:
        by_filter: dict[str, dict[int, Any]] = {}
        for sample in _checked(records, source, _HARNESS):
            by_filter.setdefault(str(sample.get("filter", "")), {})[sample["doc_id"]] = sample
        samples = [sample for _number, sample in sorted(next(iter(by_filter.values())).items())]
        docs = {key: [sample["doc"].get(key) for sample in samples] for key in samples[0]["doc"]}
        kept = {key: values for key, values in docs.items() if role_named(key) in (None, "text")}
        fields = {key: values for key, values in kept.items() if isinstance(values[0], str)}
        scores, answers = None, {}
        if len(samples[0]["filtered_resps"]) > 1:
            classes, gold, chances = _multiple_choice(samples)
            answers["prediction"] = [classes[at] for at in chances.argmax(axis=1)]
            scores = matrix_scores(classes, chances)
        else:
            gold = [sample["target"] for sample in samples]
            for name, logged in by_filter.items():
                given = [_answer_in(logged[sample["doc_id"]]["filtered_resps"]) for sample in samples]
                answers[f"{name} response" if len(by_filter) > 1 else "response"] = given
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = _("{file} is not from a task with one right choice or answer for each document.")
        raise Refusal(cause.format(file=source.path)) from error
    roles: dict[str, Role] = {"doc_id": "id", "target": "gold", **dict.fromkeys(answers, "predicted")}
    fields |= {"doc_id": [sample["doc_id"] for sample in samples], "target": gold, **answers}
    return RawTable(source, {key: column_of(values) for key, values in fields.items()}, roles, scores=scores)


def _multiple_choice(samples: list[Any]) -> tuple[list[str], list[str], Any]:
    """The classes, the gold labels and the probabilities. Choices that differ among documents go by their place."""
    choices = []
    for sample in samples:
        requests = sample["arguments"]
        pairs = [list(each.values()) for each in requests.values()] if isinstance(requests, dict) else requests
        # Requests without a context only serve the harness's mutual information.
        choices.append([pair[1].strip() for pair in pairs if pair[0] or not pairs[0][0]])
    likelihoods = np.full((len(samples), width := max(map(len, choices))), -np.inf)
    for row, (sample, offered) in enumerate(zip(samples, choices, strict=True)):
        likelihoods[row, : len(offered)] = [float(pair[0]) for pair in sample["filtered_resps"][: len(offered)]]
    chances = np.exp(likelihoods - likelihoods.max(axis=1, keepdims=True))
    classes = choices[0] if all(each == choices[0] for each in choices) else list(map(str, range(width)))
    # The target is a choice or its index. Where choices are numbers, only the harness's own verdicts tell which.
    targets, best = [str(sample["target"]).strip() for sample in samples], chances.argmax(axis=1).tolist()
    for names in ([list(map(str, range(len(each)))) for each in choices], choices):
        if all(target in each for target, each in zip(targets, names, strict=True)):
            gold = [each.index(target) for target, each in zip(targets, names, strict=True)]
            correct = [right == top for right, top in zip(gold, best, strict=True)]
            if all(sample.get("acc", ours) == ours for sample, ours in zip(samples, correct, strict=True)):
                return classes, [classes[at] for at in gold], chances / chances.sum(axis=1, keepdims=True)
    raise ValueError("the targets are not among the choices")
