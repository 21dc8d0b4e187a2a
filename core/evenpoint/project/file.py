"""The SQLite file. Whatever a method has written when it returns is on the disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path

from evenpoint import __version__
from evenpoint.base.errors import Refusal
from evenpoint.base.files import replacing
from evenpoint.base.i18n import N_, _
from evenpoint.base.serialising import from_json, to_json
from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.edits import AssignSplit, Decision, DefineClass, Drop, Edit, MapClasses, Relabel, Step
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.settings import Settings
from evenpoint.project.migrations import APPLICATION_ID, SCHEMA, VERSION, migrate
from evenpoint.project.setup import Setup, found_path, normalised, stored_path

_KINDS: dict[str, type[Edit]] = {
    "decision": Decision,
    "relabel": Relabel,
    "drop": Drop,
    "assign_split": AssignSplit,
    "map_classes": MapClasses,
    "define_class": DefineClass,
}
_KIND_NAMES = {kind: name for name, kind in _KINDS.items()}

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
    """The file of saved work, locked until it is closed. The system lifts the lock if the program dies."""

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
                self.setup, self.log = self._read()
                self.read_only = self.read_only or not self._takes_writes()
            except BaseException:
                self.close()
                raise
        self._identity = _identify(self.path)

    @classmethod
    def create(cls, path: Path, setup: Setup, log: Sequence[Step] = ()) -> "ProjectFile":
        """A new file, whole or not at all."""
        path = normalised(path)
        _make_way(path)
        with _explained(path), replacing(path, setup.paths) as draft, closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode = OFF")  # the draft is thrown away if anything fails
            database.execute("PRAGMA synchronous = OFF")  # `replacing` flushes it, once
            database.executescript(SCHEMA)
            _write_setup(database, setup, path.parent)
            _write_steps(database, log)
            database.commit()
        return cls(path)

    def close(self) -> None:
        self._database.close()

    @property
    def edits(self) -> list[Edit]:
        """Those in force when the file was opened."""
        return [edit for step in self.log if not step.undone for edit in step.edits]

    @property
    def was_displaced(self) -> bool:
        """By a sync client, say. Under an exclusive lock SQLite would write on, to a file that nobody can find."""
        return _identify(self.path) != self._identity

    def is_at(self, path: Path) -> bool:
        return path.exists() and self.path.exists() and path.samefile(self.path)

    def write(self, setup: Setup, steps: Sequence[Step] = ()) -> None:
        """All or none. Of a step that is there already, only that it is undone can change."""
        if setup == self.setup and not steps:
            return
        with _explained(self.path):
            try:
                self._database.execute("BEGIN IMMEDIATE")
                with self._database:
                    migrate(self._database)
                    if setup != self.setup:
                        _write_setup(self._database, setup, self.path.parent)
                    _write_steps(self._database, steps)
            finally:
                if (identity := _identify(self.path))[:1] == self._identity[:1]:
                    self._identity = identity
        self.setup = setup

    def _check(self) -> None:
        (application,), (version,), (health,) = (
            self._database.execute(f"PRAGMA {name}").fetchone()
            for name in ("application_id", "user_version", "quick_check(1)")
        )
        if application == APPLICATION_ID and version > VERSION:
            message = _("{file} was saved by a newer version of Evenpoint. Update the program to open it.")
            raise Refusal(message.format(file=self.path))
        if (application, health) != (APPLICATION_ID, "ok") or version < 1:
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

    def _read(self) -> tuple[Setup, tuple[Step, ...]]:
        """From a copy, so that an older file is migrated only once something is written to it."""
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            self._database.backup(copy)
            migrate(copy)
            return _read_setup(copy, self.path.parent), _read_steps(copy)


def peek(path: Path) -> ProjectFile:
    """Read a file, and let go of it at once."""
    with closing(ProjectFile(path)) as project:
        return project


def _identify(path: Path) -> tuple[int, ...]:
    """Which file lies there, and in which state."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return ()


def _read_steps(database: sqlite3.Connection) -> tuple[Step, ...]:
    rows = database.execute("SELECT step, subject, undone, kind, edit FROM edits ORDER BY number")
    return tuple(
        Step(subject, tuple(from_json(_KINDS[kind], edit) for *_step, kind, edit in edits), undone, step)
        for (step, subject, undone), edits in groupby(rows, lambda row: row[:3])
    )


def _write_steps(database: sqlite3.Connection, steps: Sequence[Step]) -> None:
    import msgspec  # `to_json` would take a twentieth of a second for a million keys

    marking = "UPDATE edits SET undone = coalesce(undone, ?) WHERE step = ?"
    new = [step for step in steps if not database.execute(marking, (step.undone, step.id)).rowcount]
    database.executemany(
        "INSERT INTO edits (step, position, subject, kind, edit, undone) VALUES (?, ?, ?, ?, ?, ?)",
        (
            (step.id, position, step.subject, _KIND_NAMES[type(edit)], msgspec.json.encode(edit).decode(), step.undone)
            for step in new
            for position, edit in enumerate(step.edits)
        ),
    )


def _read_setup(database: sqlite3.Connection, folder: Path) -> Setup:
    properties = dict(database.execute("SELECT name, value FROM properties"))
    rows = database.execute("SELECT role, path, sha256, reading FROM sources ORDER BY position").fetchall()
    rows = [(role, found_path(stored, folder), digest, reading) for role, stored, digest, reading in rows]
    return Setup(
        from_json(Inputs, properties["joining"]),
        from_json(Settings, properties["settings"]),
        hashes={path: digest for _role, path, digest, _reading in rows if digest},
        corrected=properties["labels"] == "corrected",
        annotation_options=from_json(AnnotationOptions, properties.get("annotations", "{}")),
    ).with_sources((role, InputFile(path, from_json(Reading, reading))) for role, path, _digest, reading in rows)


def _write_setup(database: sqlite3.Connection, setup: Setup, folder: Path) -> None:
    bare = setup.with_sources([])
    properties = {
        "written_by": f"Evenpoint {__version__}",
        "joining": to_json(bare.inputs),
        "settings": to_json(setup.settings),
        "annotations": to_json(bare.annotation_options),
        "labels": "corrected" if setup.corrected else "original",
    }
    sources = [
        (role, stored_path(file.path, folder), setup.hashes.get(file.path), to_json(file.reading))
        for role, file in setup.sources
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
    database.execute("PRAGMA secure_delete = FAST")  # some builds blank every page they free, which slows an undo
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
