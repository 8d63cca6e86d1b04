"""The JDKs that the tests can use."""

import os
from pathlib import Path

JDKS = sorted(
    {str(javac.resolve().parents[1]) for javac in Path("/usr/lib/jvm").glob("*/bin/javac")}
    | set(filter(None, os.environ.get("FINERTS_TEST_JDKS", "").split(os.pathsep)))
)
