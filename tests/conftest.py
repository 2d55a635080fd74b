import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

# Set before Retinue is imported, so that the tests never touch the user's own cache.
_cache = tempfile.TemporaryDirectory()
os.environ["RETINUE_CACHE"] = _cache.name

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("helpers")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    folder = Path(tmp_path, "a folder with spaces")
    folder.mkdir()
    monkeypatch.chdir(folder)


def pytest_unconfigure():
    _cache.cleanup()
