"""One tiny task, saved in every format that Evenpoint reads. Five of its six predictions are right."""

import gzip
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

CLASSES = ["体育", "财经", "教育"]
TEXTS = ["客队点球取胜", "股指午后回升", "球员转会费创新高", "高考志愿开始填报", "油价连跌三天", "马拉松周日开跑"]
GOLD_CODES, PREDICTED_CODES = [0, 1, 0, 2, 1, 0], [0, 1, 1, 2, 1, 0]
GOLD, PREDICTED = [CLASSES[code] for code in GOLD_CODES], [CLASSES[code] for code in PREDICTED_CODES]
DOCUMENTS = list(enumerate(zip(TEXTS, GOLD, strict=True), start=1))
SCORES = np.where(np.eye(3)[PREDICTED_CODES], 0.8, 0.1)
NAMED_SCORES = [dict(zip(CLASSES, row, strict=True)) for row in SCORES.tolist()]
ACCURACY = 5 / 6


def write_inputs(folder: Path) -> list[list[str]]:
    """Returns the arguments of `evenpoint report` for each format."""
    files = _corpora() | _predictions() | _in_pairs()
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    np.save(folder / "scores.npy", SCORES)
    shutil.make_archive(str(folder / "folders"), "zip", folder / "folders")
    shutil.make_archive(str(folder / "doccano"), "zip", folder / "doccano")
    corpora = ["lines.tsv", "fasttext.txt", "corpus.arff", "studio.json", "reut2-000.sgm", "ohsumed.87", "doccano.zip"]
    return [
        *([name] for name in _write_tables(folder)),
        *(["--corpus", name, "labels.txt"] for name in corpora),
        *(["--corpus", "lines.tsv", name] for name in _predictions()),
        *(["--corpus", name, "表.csv"] for name in ("folders", "folders.zip")),
        *(["--corpus", "lines.tsv", name, "--classes", ",".join(CLASSES)] for name in ("scores.npy", "matrix.txt")),
        ["--corpus", "cats", "cats.csv"],
        ["--corpus", "test.svm", "libsvm.out"],
        ["weka.txt"],
    ]


def _write_tables(folder: Path) -> list[str]:
    table = pd.DataFrame({"text": TEXTS, "label": GOLD, "prediction": PREDICTED})
    table.to_csv(folder / "表.csv", index=False, encoding="utf-8-sig")
    table.to_csv(folder / "gbk.csv", index=False, encoding="gbk", sep=";")
    table.to_csv(folder / "utf-16.tsv", index=False, encoding="utf-16", sep="\t")
    (folder / "table.csv.gz").write_bytes(gzip.compress((folder / "表.csv").read_bytes()))
    table.to_csv(folder / "table.csv.zip", index=False)
    table.to_excel(folder / "table.xlsx", index=False)
    for suffix in ("xls", "ods"):  # the same table, saved by LibreOffice
        shutil.copy(Path(__file__).with_name(f"smoke_table.{suffix}"), folder / f"table.{suffix}")
    table.to_json(folder / "table.json", orient="records")
    table.to_json(folder / "table.jsonl", orient="records", lines=True)
    table.to_parquet(folder / "table.parquet")
    table.set_axis(["text", "ann", "bo"], axis=1).to_csv(folder / "annotators.csv", index=False)
    return ["表.csv", "gbk.csv", "utf-16.tsv", *sorted(file.name for file in folder.glob("table.*"))]


def _corpora() -> dict[str, Iterable[str]]:
    story = (
        '<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="{}"><TOPICS><D>{}</D></TOPICS>'
        "<TEXT><BODY>{}</BODY></TEXT></REUTERS>"
    )
    arff_head = f"@relation news\n@attribute text string\n@attribute class {{{','.join(CLASSES)}}}\n@data"
    tasks = [
        {"id": at, "data": {"text": text}, "annotations": [{"completed_by": 1, "result": [_choice(label)]}]}
        for at, (text, label) in DOCUMENTS
    ]
    return {
        "lines.tsv": (f"{label}\t{text}" for _at, (text, label) in DOCUMENTS),
        "fasttext.txt": (f"__label__{label} {text}" for _at, (text, label) in DOCUMENTS),
        "corpus.arff": (arff_head, *(f"'{text}',{label}" for _at, (text, label) in DOCUMENTS)),
        "studio.json": [json.dumps(tasks)],
        "reut2-000.sgm": (story.format(at, label, text) for at, (text, label) in DOCUMENTS),
        "ohsumed.87": (f".I {at}\n.U\n{at}\n.M\n{label}.\n.T\n{text}" for at, (text, label) in DOCUMENTS),
        "doccano/all.jsonl": (
            json.dumps({"id": at, "text": text, "label": [label], "Comments": []}) for at, (text, label) in DOCUMENTS
        ),
        **{f"folders/{label}/{at}.txt": [text] for at, (text, label) in DOCUMENTS},
    }


def _choice(label: str) -> dict[str, object]:
    return {"from_name": "topic", "to_name": "text", "type": "choices", "value": {"choices": [label]}}


def _predictions() -> dict[str, Iterable[str]]:
    answers = [[{"label": name, "score": score} for name, score in row.items()] for row in NAMED_SCORES]
    return {
        "labels.txt": PREDICTED,
        "fasttext.out": (f"__label__{label} 0.8" for label in PREDICTED),
        "pipeline.json": [json.dumps(answers)],
        "spacy.jsonl": (json.dumps({"text": text, "cats": row}) for text, row in zip(TEXTS, NAMED_SCORES, strict=True)),
    }


def _in_pairs() -> dict[str, Iterable[str]]:
    """Files that need a particular partner, or none."""
    rows = [" ".join(map(str, row)) for row in SCORES]
    weka = [f"{code + 1}:{name}" for code, name in enumerate(CLASSES)]
    codes = enumerate(zip(GOLD_CODES, PREDICTED_CODES, strict=True), start=1)
    return {
        "matrix.txt": rows,
        "test.svm": (f"{code} 1:0.5 7:1" for code in GOLD_CODES),
        "libsvm.out": ("labels 0 1 2", *(f"{code} {row}" for code, row in zip(PREDICTED_CODES, rows, strict=True))),
        "weka.txt": (
            "inst#,actual,predicted,error,prediction",
            *(f"{at},{weka[gold]},{weka[said]},{'+' * (gold != said)},0.8" for at, (gold, said) in codes),
        ),
        "cats/cats.txt": (f"test/{at} {label}" for at, (_text, label) in DOCUMENTS),
        "cats.csv": ("id,prediction", *(f"test/{at},{label}" for at, label in enumerate(PREDICTED, start=1))),
        **{f"cats/test/{at}": [text] for at, (text, _label) in DOCUMENTS},
    }
