"""Bring the Chinese catalogue in line with the source. New messages are added, untranslated; old ones are removed."""

from pathlib import Path

import polib
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

ROOT = Path(__file__).parents[1]
CATALOGUE = ROOT / "resources" / "evenpoint_resources" / "locale" / "zh.po"


def messages() -> dict[str, polib.POEntry]:
    """Every message of the source, by its context and English text."""
    found: dict[str, polib.POEntry] = {}
    for package in (ROOT / "core" / "evenpoint", ROOT / "gui" / "evenpoint_gui"):
        for file, _line, message, _comments, context in extract_from_dir(package, keywords=DEFAULT_KEYWORDS):
            singular, plural = (message, "") if isinstance(message, str) else message[:2]
            entry = polib.POEntry(msgid=singular, msgctxt=context)
            entry = found.setdefault(entry.msgid_with_context, entry)
            if plural:
                entry.msgid_plural, entry.msgstr_plural = plural, {0: ""}
            # Without line numbers, which would change with every edit.
            if (place := (f"{package.name}/{Path(file).as_posix()}", "")) not in entry.occurrences:
                entry.occurrences.append(place)
    return found


def main() -> None:
    old, new = polib.pofile(str(CATALOGUE)), polib.POFile(wrapwidth=0)
    new.metadata, known = old.metadata, {entry.msgid_with_context: entry for entry in old}
    for text, entry in messages().items():
        if (before := known.get(text)) and before.msgid_plural == entry.msgid_plural:
            entry.msgstr, entry.msgstr_plural = before.msgstr, before.msgstr_plural
        new.append(entry)
    new.save(str(CATALOGUE), newline="\n")
    print(f"{len(new)} messages, {len(new.untranslated_entries())} to translate")


if __name__ == "__main__":
    main()
