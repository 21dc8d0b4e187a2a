"""`evenpoint deal`."""

from pathlib import Path

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import N_, _
from evenpoint.cli.options import FILE_OPTIONS, PATH, open_named
from evenpoint.data.options import JOINING, OUTPUT, READING, SCOPE, Option
from evenpoint.project.options import Request, options_in
from evenpoint.report.dealing import DEALING_OPTIONS, deal
from evenpoint.review import suspects

_FOLDER = Option(OUTPUT, N_("a new folder for the workbooks"), PATH)
OPTIONS = FILE_OPTIONS | options_in(READING, JOINING, SCOPE) | DEALING_OPTIONS | {"folder": _FOLDER}


def run(files: list[Path], request: Request) -> tuple[str, int]:
    if "folder" not in request.values:
        raise Refusal(_("Name a new folder for the workbooks with --folder."))
    snapshot, sources = open_named(files, request, request.values.get("queue", suspects.KEY) == suspects.KEY)
    return "\n".join(map(str, deal(snapshot, request.values, request.values["folder"], sources))), 0
