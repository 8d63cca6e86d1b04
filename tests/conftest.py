import os

import pytest
from support.repository import Repository

# The tests start thousands of short JVMs, which the optimising JIT and G1 only slow down.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    made = Repository(tmp_path_factory.mktemp("sources"))
    yield made
    made.remove()
