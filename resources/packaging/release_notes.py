"""Print the changelog's section for a version tag, or fail if the tag is not this version's.

python3 resources/packaging/release_notes.py TAG
"""

import re
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def release_notes(tag: str, version: str, changelog: str) -> str:
    if tag != f"v{version}":
        sys.exit(f"The tag is {tag}, but __version__ is {version}.")
    if not (section := re.search(rf"^## {re.escape(version)}\n(.+?)(?=^## |\Z)", changelog, re.MULTILINE | re.DOTALL)):
        sys.exit(f"CHANGELOG.md has no section “## {version}”.")
    return section[1].strip()


if __name__ == "__main__":
    package = (CHECKOUT / "core" / "evenpoint" / "__init__.py").read_text(encoding="utf-8")
    [current] = re.findall(r'__version__ = "(.+)"', package)
    print(release_notes(sys.argv[1], current, (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")))
