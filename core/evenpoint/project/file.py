"""The SQLite file. Whatever a method has written when it returns is on the disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from evenpoint import __version__
from evenpoint.base.errors import Refusal
from evenpoint.base.files import replacing
from evenpoint.base.i18n import N_, _
from evenpoint.base.serialising import from_json, to_json
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.settings import Settings
from evenpoint.project.setup import Setup, found_path, normalised, stored_path
from evenpoint.review.decision import Anchor, Decision, now
from evenpoint.review.queue import Names

VERSION = 1
APPLICATION_ID = 0x45767074  # "Evpt"

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (
    position INTEGER PRIMARY KEY, role TEXT NOT NULL, path TEXT NOT NULL, sha256 TEXT, reading TEXT NOT NULL
);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY,
    edition TEXT NOT NULL, row INTEGER NOT NULL, id TEXT, split TEXT, text_sha256 TEXT, text_length INTEGER NOT NULL,
    excerpt TEXT NOT NULL, labels_before TEXT NOT NULL,
    action TEXT NOT NULL CHECK (action IN ('relabel', 'keep', 'skip')), labels_after TEXT NOT NULL,
    note TEXT NOT NULL, author TEXT NOT NULL, time TEXT NOT NULL, queue TEXT NOT NULL, subject TEXT NOT NULL,
    undone TEXT
);
"""
_DECISION_COLUMNS = (
    "edition, row, id, split, text_sha256, text_length, excerpt, labels_before, "
    "action, labels_after, note, author, time, queue, subject"
)

_DAMAGED = N_("{file} is damaged or is not saved Evenpoint work. It was left as it is.")
_IN_USE = N_("{file} is open in another window. Close it there first.")
_READ_ONLY = N_("{file} cannot be written: the file or its folder is read-only or out of reach.")
_FAILURES = {
    sqlite3.SQLITE_BUSY: _IN_USE,
    sqlite3.SQLITE_LOCKED: _IN_USE,
    sqlite3.SQLITE_FULL: N_("{file} cannot be written: the disk is full. What was saved before is safe."),
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_IOERR: N_("{file} cannot be read or written: its disk is full, faulty or disconnected."),
}


class InUse(Refusal):
    """Another window holds the file."""


class ProjectFile:
    """Holds its file locked until closed. The system lifts the lock if the program dies."""

    def __init__(self, path: Path) -> None:
        """Open saved work. Nothing is written until it has been checked and read whole."""
        self.path = normalised(path)
        if not self.path.is_file():
            raise Refusal(_("{file} does not exist.").format(file=self.path))
        if not self.path.stat().st_size:  # SQLite would make a database of it
            raise Refusal(_(_DAMAGED).format(file=self.path))
        with _explained(self.path):
            self._database = _connect(self.path)
            try:
                self.read_only = not _lock(self._database)
                self._check()
                self.setup = self._read_setup()
                self.decisions = self._read_decisions()
                self.read_only = self.read_only or not self._takes_writes()
            except BaseException:
                self.close()
                raise

    @classmethod
    def create(cls, path: Path, setup: Setup, carried_over: "ProjectFile | None" = None) -> "ProjectFile":
        """A new file, whole or not at all, with the entire history of `carried_over`."""
        path = normalised(path)
        _make_way(path)
        with _explained(path), replacing(path, setup.paths) as draft, closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode = OFF")  # the draft is thrown away if anything fails
            database.execute("PRAGMA synchronous = OFF")  # `replacing` flushes it, once
            database.executescript(_SCHEMA)
            _write_setup(database, setup, path.parent)
            if carried_over:
                history = carried_over._database.execute(f"SELECT number, {_DECISION_COLUMNS}, undone FROM decisions")
                database.executemany(f"INSERT INTO decisions VALUES ({', '.join('?' * 17)})", history)
            database.commit()
        return cls(path)

    def close(self) -> None:
        self._database.close()

    def store(self, setup: Setup) -> None:
        if setup != self.setup:
            with self._writing():
                _write_setup(self._database, setup, self.path.parent)
            self.setup = setup

    def record(self, decisions: Sequence[Decision]) -> list[Decision]:
        """All or none. Returns them with their numbers."""
        statement = f"INSERT INTO decisions ({_DECISION_COLUMNS}) VALUES ({', '.join('?' * 15)})"
        with self._writing():
            numbered = [
                replace(d, number=self._database.execute(statement, _cells(d)).lastrowid or 0) for d in decisions
            ]
        self.decisions += numbered
        return numbered

    def undo(self, decision: Decision) -> None:
        """It stays in the file, marked with the time."""
        with self._writing():
            self._database.execute("UPDATE decisions SET undone = ? WHERE number = ?", (now(), decision.number))
        self.decisions.remove(decision)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with _explained(self.path):
            if not self.path.is_file():  # deleted or moved while open: what is written now could not be found again
                raise Refusal(_(_READ_ONLY).format(file=self.path))
            self._database.execute("BEGIN IMMEDIATE")
            with self._database:
                yield

    def _check(self) -> None:
        (application,), (version,), (health,) = (
            self._database.execute(f"PRAGMA {name}").fetchone()
            for name in ("application_id", "user_version", "quick_check(1)")
        )
        if application == APPLICATION_ID and version > VERSION:
            message = _("{file} was saved by a newer version of Evenpoint. Update the program to open it.")
            raise Refusal(message.format(file=self.path))
        if (application, version, health) != (APPLICATION_ID, VERSION, "ok"):
            raise Refusal(_(_DAMAGED).format(file=self.path))

    def _takes_writes(self) -> bool:
        """Found out by trying, since a folder that refuses the journal shows in no other way."""
        try:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.execute("INSERT INTO properties VALUES ('probe', '')")
        except sqlite3.OperationalError:
            return False
        finally:
            self._database.rollback()
        return True

    def _read_setup(self) -> Setup:
        properties = dict(self._database.execute("SELECT name, value FROM properties"))
        files: dict[str, list[InputFile]] = {"corpus": [], "predictions": [], "annotations": []}
        hashes = {}
        query = "SELECT role, path, sha256, reading FROM sources ORDER BY position"
        for role, stored, digest, reading in self._database.execute(query):
            path = found_path(stored, self.path.parent)
            files[role].append(InputFile(path, from_json(Reading, reading)))
            if digest:
                hashes[path] = digest
        inputs = replace(
            from_json(Inputs, properties["joining"]),
            corpus=next(iter(files["corpus"]), None),
            predictions=tuple(files["predictions"]),
        )
        settings = from_json(Settings, properties["settings"])
        return Setup(inputs, settings, tuple(files["annotations"]), hashes, properties["labels"] == "corrected")

    def _read_decisions(self) -> list[Decision]:
        query = f"SELECT {_DECISION_COLUMNS}, number FROM decisions WHERE undone IS NULL ORDER BY number"
        return [_decision(*cells) for cells in self._database.execute(query)]


def peek(path: Path) -> ProjectFile:
    """Read a file, and let go of it at once."""
    with closing(ProjectFile(path)) as project:
        return project


def _cells(decision: Decision) -> tuple[object, ...]:
    (*document, before), action, after, *rest, _number = astuple(decision)
    return (*document, to_json(before), action, to_json(after), *rest)


def _decision(*cells: Any) -> Decision:
    edition, row, id, split, digest, length, excerpt, before, action, after, *rest = cells
    document = Anchor(edition, int(row), id, split, digest, int(length), excerpt, from_json(Names, before))
    return Decision(document, action, from_json(Names, after), *rest)


def _write_setup(database: sqlite3.Connection, setup: Setup, folder: Path) -> None:
    inputs = setup.inputs
    properties = {
        "written_by": f"Evenpoint {__version__}",
        "joining": to_json(replace(inputs, corpus=None, predictions=())),
        "settings": to_json(setup.settings),
        "labels": "corrected" if setup.corrected else "original",
    }
    roles = {
        "corpus": [inputs.corpus] if inputs.corpus else [],
        "predictions": list(inputs.predictions),
        "annotations": list(setup.annotations),
    }
    sources = [
        (role, stored_path(file.path, folder), setup.hashes.get(file.path), to_json(file.reading))
        for role, files in roles.items()
        for file in files
    ]
    database.executemany("INSERT OR REPLACE INTO properties VALUES (?, ?)", properties.items())
    database.execute("DELETE FROM sources")
    database.executemany("INSERT INTO sources (role, path, sha256, reading) VALUES (?, ?, ?, ?)", sources)


def _connect(path: Path) -> sqlite3.Connection:
    # Opened in the background and written from the window's thread, but never by both at once.
    return sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)


def _lock(database: sqlite3.Connection) -> bool:
    """False if the file can only be read. Also rolls back whatever a crash left half written."""
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA fullfsync = ON")
    try:
        database.execute("BEGIN EXCLUSIVE")
        database.execute("COMMIT")
    except sqlite3.OperationalError as error:
        if _failure(error) == _IN_USE:
            raise
        database.rollback()
        return False
    return True


def _make_way(path: Path) -> None:
    """Never replace work that is open elsewhere, nor let an old file's journal be played into the new one."""
    with suppress(OSError):
        if path.is_file():
            try:
                with closing(_connect(path)) as database:
                    _lock(database)
            except sqlite3.Error as error:
                if _failure(error) == _IN_USE:
                    raise InUse(_(_IN_USE).format(file=path)) from error
        else:
            path.with_name(f"{path.name}-journal").unlink()


def _failure(error: Exception) -> str:
    return _FAILURES.get((getattr(error, "sqlite_errorcode", None) or 0) & 0xFF, _DAMAGED)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, ValueError, KeyError, TypeError, AttributeError) as error:  # the last four: garbled cells
        message = _failure(error)
        raise (InUse if message == _IN_USE else Refusal)(_(message).format(file=path)) from error
