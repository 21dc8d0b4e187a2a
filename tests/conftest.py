import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from evenpoint.base.i18n import set_language

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # where that platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%SystemRoot%\Fonts"))
os.environ["LANGUAGE"] = "en"  # outranks the system's, also in the programs that tests start

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    set_language("en")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora beside the checkout. Tests that need it skip where it is absent."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real data beside the checkout")
    return folder
