import pytest

from tests.support.references import detach_extras


@pytest.fixture(autouse=True, scope="module")
def _plain_search_path():
    detach_extras()
