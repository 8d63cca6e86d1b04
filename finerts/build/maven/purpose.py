"""Whether a Maven build is one that must run all its tests."""

import os
import re

from finerts.build import switches
from finerts.build.maven.surefire import Message

_FROM_TEST_ON = (
    *("test", "prepare-package", "package", "pre-integration-test", "integration-test"),
    *("post-integration-test", "verify", "install", "deploy"),
)
_RELEASES = re.compile(r"(.*:)?(deploy|site-deploy)(@.*)?|.*(release|gitflow)[^:]*:.*")


def why_whole(session: Message, root: str) -> str:
    goals, properties = session["goals"], session["userProperties"]
    # The release plugin starts builds of its own, with other goals.
    releasing = os.path.exists(os.path.join(root, "release.properties"))
    if (
        releasing
        or switches.is_on(("performRelease",), properties)
        or any(map(_RELEASES.fullmatch, goals))
    ):
        return switches.RELEASE
    last = max((_FROM_TEST_ON.index(goal) for goal in goals if goal in _FROM_TEST_ON), default=0)
    gated = any(re.fullmatch(r".*jacoco.*:check(@.*)?", goal) for goal in goals) or any(
        (plugin, goal) == ("jacoco-maven-plugin", "check")
        and (phase or "verify") in _FROM_TEST_ON[: last + 1]
        and not switches.is_on(("jacoco.skip",), module["switches"] | properties)
        for module in session["modules"]
        for plugin, goal, _, phase in module["executions"]
    )
    return switches.COVERAGE_GATE if gated else ""
