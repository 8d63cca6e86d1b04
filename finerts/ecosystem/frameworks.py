"""Which framework runs a class path's tests, and the jars that a build would add for it."""

import os
import re

from finerts.errors import BuildError
from finerts.facts.artifacts import Artifact

_JUNIT_4 = Artifact("junit", "junit", "4.13.2")
_FRAMEWORK = re.compile(r"(junit|testng|opentest4j|hamcrest|spock|mockito|byte-buddy|powermock)\b")


def is_framework(jar: str) -> bool:
    """These are hooked, or rewrite classes themselves, and so never get probes."""
    return bool(_FRAMEWORK.match(os.path.basename(jar)))


def runner_for(class_path: list[str]) -> tuple[str, list[Artifact]]:
    """Jars are known by the names that Maven and Gradle give them."""
    names = (re.fullmatch(r"(.+?)-(\d.*)\.jar", os.path.basename(path)) for path in class_path)
    version = {found[1]: found[2] for found in names if found}
    if platform := version.get("junit-platform-commons"):
        wanted = [Artifact("org.junit.platform", "junit-platform-launcher", platform)]
        if jupiter := version.get("junit-jupiter-api"):
            wanted.append(Artifact("org.junit.jupiter", "junit-jupiter-engine", jupiter))
        return "Platform", [each for each in wanted if each.name not in version]
    if "testng" in version:
        return "TestNg", []
    if junit := version.get("junit") or version.get("junit-dep"):
        # JUnit 4 runs the tests of JUnit 3 too.
        return "JUnit4", [_JUNIT_4] if re.match(r"3|4\.[0-4](\.|$)", junit) else []
    raise BuildError("it has no JUnit or TestNG among its dependencies")
