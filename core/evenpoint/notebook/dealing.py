"""`evenpoint.deal`."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from evenpoint.notebook.tables import Data, as_inputs
from evenpoint.project.options import Request
from evenpoint.report import dealing


def deal(
    *predictions: Data | Mapping[str, Data], corpus: Data | None = None, folder: str | PathLike[str], **options: Any
) -> list[Path]:
    """Deal a queue into a new folder of workbooks: `deal("svm.csv", people=["A", "B"], overlap=20, folder="out")`."""
    own = {
        name: each.check(name, options.pop(name)) for name, each in dealing.DEALING_OPTIONS.items() if name in options
    }
    request = Request(options)
    snapshot = request.open(*as_inputs(predictions, corpus, request.values.get("classes", ())))
    return dealing.deal(snapshot, own, Path(folder), [path for path in snapshot.setup.paths if path.exists()])
