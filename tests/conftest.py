import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """No test reads or fills the user's own cache or workspace."""
    os.environ["NEUROSERVO_WORKSPACE"] = str(tmp_path_factory.mktemp("workspace"))
    os.environ["NEUROSERVO_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("NEUROSERVO_REFERENCE_DATA")
    if not folder:
        pytest.skip("NEUROSERVO_REFERENCE_DATA is not set")
    return Path(folder)
