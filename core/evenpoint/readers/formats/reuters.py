"""Reuters-21578: the original SGML files, and the layout in which `cats.txt` lists each file's classes."""

import html
import posixpath
import re

from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import _
from evenpoint.data.inputs import Reading
from evenpoint.data.splits import split_of
from evenpoint.readers.columns.values import column_of
from evenpoint.readers.io.file_texts import FileTexts, left_out
from evenpoint.readers.io.storage import File, Folder, files_in
from evenpoint.readers.table import RawTable, Role

_CATS = "cats.txt"
_SGML = r"\.(?i:sgml?|sgm\.gz)$"
_ROLES: dict[str, Role] = {"id": "id", "split": "split", "topics": "gold", "text": "text"}


def recognises_sgml(content: File | Folder) -> bool:
    return any(re.match(r"\s*(?:<!DOCTYPE[^>]*>\s*)?<REUTERS\s", file.head) for file in files_in(content, _SGML)[:1])


def read_sgml(content: File | Folder, reading: Reading) -> RawTable:
    rows: list[tuple[str, str, list[str], str]] = []  # in the order of `_ROLES`
    for file in files_in(content, _SGML):
        for story in re.split(r"<REUTERS\s", file.text())[1:] or [""]:
            attributes = dict(re.findall(r'\b(\w+)="([^"]*)"', story.partition(">")[0]))
            if story.count("</REUTERS>") != 1 or "NEWID" not in attributes:
                cause = _("{file} is damaged or cut short, after {count:,} stories of the collection.")
                raise Refusal(cause.format(file=file.path, count=len(rows)))
            topics = re.findall("<D>([^<]*)</D>", _element(story, "TOPICS"))
            lewis = attributes.get("LEWISSPLIT", "")
            mod_apte = lewis.lower() if attributes.get("TOPICS") == "YES" and lewis in ("TRAIN", "TEST") else "unused"
            whole = _element(story, "TEXT")  # a story that its makers could not take apart has no title and no body
            text = "\n".join(filter(None, (_element(whole, "TITLE"), _element(whole, "BODY")))) or whole
            rows.append((attributes["NEWID"], mod_apte, topics, html.unescape(text).strip()))
    columns = {name: column_of([row[at] for row in rows]) for at, name in enumerate(_ROLES)}
    return RawTable(content.source(_("Reuters SGML")), columns, _ROLES)


def _element(markup: str, tag: str) -> str:
    return markup.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0]


def read_cats(content: File | Folder, reading: Reading) -> RawTable:
    folder = content if isinstance(content, Folder) else Folder(content.path.parent, reading.encoding)
    cats = cats_in(folder) or _CATS
    prefix, present = cats[: -len(_CATS)], set(folder.names)
    entries = [line.split() for line in folder.file(cats).text().split("\n")]
    for number, words in enumerate(entries, 1):
        if words and prefix + words[0] not in present:
            cause = _("{file}, line {line}: there is no document “{name}”.")
            raise Refusal(cause.format(file=folder.path / cats, line=number, name=words[0]))
    ids = [words[0] for words in entries if words]
    names = [prefix + name for name in ids]
    unlisted = left_out([name for name in sorted(present.difference(names)) if "/" in name.removeprefix(prefix)])
    columns = {"id": column_of(ids), "topics": column_of([words[1:] for words in entries if words])}
    if all(map(split_of, set(splits := [name.rpartition("/")[0] for name in ids]))):
        columns["split"] = column_of(splits)
    source = (texts := FileTexts(folder, names)).source(_("Files listed in cats.txt"))
    return RawTable(source, columns, {name: _ROLES[name] for name in columns}, texts=texts, findings=unlisted)


def recognises_cats(file: File) -> bool:
    listed = file.first_lines(1) if file.name.lower() == _CATS and file.path.is_file() else []
    return any(re.match(r"(training|test)/\d+\s", line) and (file.path.parent / "test").is_dir() for line in listed)


def cats_in(folder: Folder) -> str | None:
    """A document may be called cats.txt too. The list is told by naming the files beside it."""
    for cats in [name for name in folder.names if name.endswith(_CATS) and posixpath.basename(name) == _CATS][:3]:
        listed = {cats[: -len(_CATS)] + line.split()[0] for line in folder.file(cats).first_lines()}
        if not listed.isdisjoint(folder.names):
            return cats
    return None
