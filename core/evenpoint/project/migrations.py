"""The saved file's tables, and how each earlier format version becomes the next."""

import sqlite3

VERSION = 3
APPLICATION_ID = 0x45767074  # "Evpt"

_EDITS = """CREATE TABLE edits (
    number INTEGER PRIMARY KEY, step TEXT NOT NULL, position INTEGER NOT NULL, subject TEXT NOT NULL,
    kind TEXT NOT NULL, edit TEXT NOT NULL, undone TEXT, UNIQUE (step, position)
)"""

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (
    position INTEGER PRIMARY KEY, role TEXT NOT NULL, path TEXT NOT NULL, sha256 TEXT, reading TEXT NOT NULL
);
{_EDITS};
"""

# By the version that they start from.
MIGRATIONS = {
    1: (
        _EDITS,
        """INSERT INTO edits SELECT number, number || ' ' || time, 0, subject, 'decision', json_object(
            'document', json_object(
                'edition', edition, 'row', row, 'id', id, 'split', split, 'text_sha256', text_sha256,
                'text_length', text_length, 'excerpt', excerpt, 'labels', json(labels_before)
            ),
            'action', action, 'labels', json(labels_after), 'queue', queue, 'note', note, 'author', author, 'time', time
        ), undone FROM decisions""",
        "DROP TABLE decisions",
    ),
    2: ("UPDATE sources SET reading = json_set(reading, '$.as_in_version_2', json('true'))",),
}


def migrate(database: sqlite3.Connection) -> None:
    """Bring a database up to date. Within the caller's transaction, so that a failure leaves it as it was."""
    for version in range(database.execute("PRAGMA user_version").fetchone()[0], VERSION):
        for statement in MIGRATIONS[version]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {version + 1}")
