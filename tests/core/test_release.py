"""What a release says about itself and about others' code."""

import json
from importlib import import_module
from pathlib import Path

import pytest

CHANGELOG = "# Changelog\n\n## 1.10.0\n\n### New\n\n- Ten.\n\n## 1.1.0\n\n- One.\n"


@pytest.fixture(autouse=True)
def packaging_scripts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "resources" / "packaging")


def test_a_tag_publishes_its_own_section_of_the_changelog_or_nothing():
    notes = import_module("release_notes").release_notes
    assert notes("v1.10.0", "1.10.0", CHANGELOG) == "### New\n\n- Ten."
    assert notes("v1.1.0", "1.1.0", CHANGELOG) == "- One."
    with pytest.raises(SystemExit, match="__version__"):
        notes("v1.1.0", "1.10.0", CHANGELOG)
    with pytest.raises(SystemExit, match="no section"):
        notes("v1.1", "1.1", CHANGELOG)


def test_each_part_of_qts_libraries_gets_its_holders_and_its_licence(tmp_path):
    parts = [
        {"Name": "Own", "Copyright": ["Holder A", "Holder B"], "LicenseId": "Unused", "LicenseFile": "COPYING"},
        {"Name": "Common", "Copyright": "Holder C", "LicenseId": "(First-1.0 OR Second)"},
        {"Name": "Build tool", "QtParts": ["tools"], "LicenseId": "Unused"},
    ]
    files = {
        ".cmake.conf": 'set(QT_REPO_MODULE_VERSION "6.1.2")',
        "src/3rdparty/x/qt_attribution.json": json.dumps(parts),
        "src/3rdparty/x/COPYING": "own terms",
        "LICENSES/First-1.0.txt": "first terms",
        "LICENSES/Second.txt": "second terms",
    }
    for name, text in files.items():
        (file := tmp_path / "qtbase" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    assert import_module("qt_notices").gather_notices([tmp_path / "qtbase"]).split("\n\n") == [
        "From the source of qtbase 6.1.2:",
        *("Own\n---", "Holder A\nHolder B", "own terms"),
        *("Common\n------", "Holder C", "first terms", "second terms"),
    ]
