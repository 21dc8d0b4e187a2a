"""What reading costs in CPU time, as whole processes: `python tests/benchmarks/reading.py`. Needs Linux.

It compares a workbook with CSV and a Label Studio export with `json.load`, then times the refusals past the limits.
"""

import csv
import gzip
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import xlsxwriter

ROWS, TASKS, ROUNDS = 250_000, 100_000, 3
CLASSES, WORDS = [f"class{n}" for n in range(20)], [f"w{n}" for n in range(5000)]
# The start of a file, a piece, and how often that piece follows.
TOO_LARGE = {
    "25-million-records.jsonl.gz": (b"", b'{"text": "a b", "label": "x"}\n' * 100_000, 250),
    "line-of-1-GB.csv.gz": (b"text,label\n", b"a" * 10**6, 1000),
    "line-of-1-GB.json.gz": (b'[{"text": "', b"a" * 10**6, 1000),
    "9-GB.csv.gz": (b"text,label\n", (b"word " * 2000 + b",x\n") * 1000, 900),
    "2-million-columns.csv.gz": (b"label", b",c" * 10**6, 2),
}


def task(number, text, label):
    """With the fields that Label Studio writes."""
    times = {"created_at": "2026-01-01T10:00:00.000000Z", "updated_at": "2026-01-01T10:00:00.000000Z"}
    result = {"id": f"r{number}", "type": "choices", "value": {"choices": [label]}, "origin": "manual"}
    annotation = {"id": number, "completed_by": 1, "result": [result | {"from_name": "topic", "to_name": "text"}]}
    annotation |= {"was_cancelled": False, "ground_truth": False, "lead_time": 2.5, "prediction": {}, "task": number}
    rest = {"drafts": [], "predictions": [], "meta": {}, "inner_id": number, "total_annotations": 1, "project": 1}
    return {"id": number, "annotations": [annotation | times], "data": {"text": text}} | rest | times


def write_inputs(folder):
    chance = random.Random(0)
    rows = [("id", "text", "label", "prediction")]
    for number in range(ROWS):
        label = chance.choice(CLASSES)
        said = label if chance.random() < 0.8 else chance.choice(CLASSES)
        rows.append((number, " ".join(chance.choices(WORDS, k=12)), label, said))
    with (folder / "table.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    with xlsxwriter.Workbook(folder / "table.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    (folder / "tasks.json").write_text(json.dumps([task(*row[:3]) for row in rows[1 : TASKS + 1]]))
    for name, (start, piece, times) in TOO_LARGE.items():
        (folder / name).write_bytes(gzip.compress(start) + gzip.compress(piece) * times)


def cost(arguments, status=0):
    """CPU seconds and peak MiB."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _id, ended, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(ended) == status, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def report(*arguments):
    return ["-m", "evenpoint_gui", "report", *arguments, "--json"]


def compare(title, ours, yardstick):
    rounds = [(cost(ours)[0], cost(yardstick)[0]) for _ in range(ROUNDS)]
    first, second = map(statistics.median, zip(*rounds, strict=True))
    print(f"{title:<52}{first:6.2f} s against {second:.2f} s: ×{first / second:.1f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with multiprocessing.Pool(1) as pool:  # a process starts with its parent's peak memory
            pool.apply(write_inputs, [folder])
        compare(f"XLSX against CSV, {ROWS:,} rows", report(folder / "table.xlsx"), report(folder / "table.csv"))
        load = ["-c", "import json, sys; json.load(open(sys.argv[1]))", folder / "tasks.json"]
        compare(f"Label Studio against json.load, {TASKS:,} tasks", report("--corpus", folder / "tasks.json"), load)
        for large in TOO_LARGE:
            seconds, peak = cost(report("--corpus", folder / large), status=2)
            print(f"Refusing {large:<43}{seconds:6.2f} s, {peak:,.0f} MiB", flush=True)
