import pytest
from support.repository import Repository


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    made = Repository(tmp_path_factory.mktemp("sources"))
    yield made
    made.remove()
