import importlib.util
import shutil

import pytest

from tests.support.web import Web


@pytest.fixture
def web(tmp_path):
    if not (shutil.which("chromium") and importlib.util.find_spec("playwright")):
        pytest.skip("browser test: it needs Playwright, and `chromium` on PATH")
    with Web(tmp_path) as serving:
        yield serving
