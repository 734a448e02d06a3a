import pytest

from tests.support.web import Web


@pytest.fixture
def web(tmp_path):
    with Web(tmp_path) as serving:
        yield serving
