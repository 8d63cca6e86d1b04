"""Finds a Maven project's root, and words the command that builds it with our extension."""

import os
import re
import shutil
from itertools import pairwise

from finerts.build.process import Command
from finerts.errors import BuildError, UsageError
from finerts.shipped import MAVEN_JAR

EXTENSION_PROPERTY = "maven.ext.class.path"
_SHORT_BUILD_FILES = 3000
_TAKE_A_VALUE = {
    *("-pl", "--projects", "-P", "--activate-profiles", "-T", "--threads", "-D", "--define"),
    *("-f", "--file", "-s", "--settings", "-gs", "--global-settings", "-t", "--toolchains"),
    *("-gt", "--global-toolchains", "-rf", "--resume-from", "-l", "--log-file", "-b", "--builder"),
    *("--color", "-fos", "--fail-on-severity"),
}


def find_root(start: str) -> str | None:
    """The nearest folder with a pom, or the outermost one that lists it as a module."""
    root, folder = None, start
    while True:
        pom = os.path.join(folder, "pom.xml")
        if os.path.isfile(pom) and (root is None or root in _modules(pom)):
            root = folder
        if folder == os.path.dirname(folder):
            return root
        folder = os.path.dirname(folder)


def _modules(pom: str) -> list[str]:
    from lxml import etree

    try:
        tree = etree.parse(pom, etree.XMLParser(resolve_entities=False, recover=True))
    except (OSError, etree.XMLSyntaxError):
        return []
    listed = tree.iter("{*}module", "{*}subproject") if tree.getroot() is not None else ()
    names = ((element.text or "").strip().removesuffix("pom.xml") for element in listed)
    return [os.path.normpath(os.path.join(os.path.dirname(pom), name)) for name in names]


def plain_command(root: str, arguments: list[str]) -> Command:
    _check_java()
    has_goal = any(
        not word.startswith("-") and previous not in _TAKE_A_VALUE
        for previous, word in pairwise(["", *arguments])
    )
    goal = [] if has_goal else ["test"]
    return Command([*_maven(root), "--batch-mode", *arguments, *goal], root, os.environ)


def maven_command(root: str, arguments: list[str], channel: str, files: int) -> Command:
    extensions = os.pathsep.join([*_other_extensions(root, arguments), MAVEN_JAR])
    words = plain_command(root, [*arguments, f"-D{EXTENSION_PROPERTY}={extensions}"]).arguments
    environment = os.environ | {"FINERTS_CHANNEL": channel}
    if files < _SHORT_BUILD_FILES and not re.search(
        "-Xss|StackSize|Tiered", _standing_options(root)
    ):
        # Maven ends before the optimising JIT pays for itself; the tests have a JVM of their own.
        # The quick JIT's frames are larger, and javac recurses deeply on a long expression.
        own = os.environ.get("MAVEN_OPTS", "")
        environment["MAVEN_OPTS"] = f"-XX:TieredStopAtLevel=1 -Xss16m {own}"
    return Command(words, root, environment)


def _maven(root: str) -> list[str]:
    wrapper = os.path.join(root, "mvnw.cmd" if os.name == "nt" else "mvnw")
    if os.path.isfile(wrapper):
        return [wrapper] if os.access(wrapper, os.X_OK) else ["sh", wrapper]
    if found := shutil.which("mvn"):
        return [found]
    raise BuildError(
        "cannot find Maven", "the project has no `mvnw`, and `mvn` is not on PATH", "install Maven"
    )


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=os.path.join(home, "bin") if home else None):
        cause = (
            f"JAVA_HOME is `{home}`, which has no `bin/java`"
            if home
            else "JAVA_HOME is not set, and `java` is not on PATH"
        )
        raise BuildError("cannot find a JDK", cause, "install JDK 8 or later, and set JAVA_HOME")


def _standing_options(root: str) -> str:
    """The options that Maven and its JVM get besides the command line's, the strongest last."""
    texts = [os.environ.get("MAVEN_OPTS", "")]
    for name in ("jvm.config", "maven.config"):
        path = os.path.join(root, ".mvn", name)
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                texts.append(file.read())
    return " ".join([*texts, os.environ.get("MAVEN_ARGS", "")])


def _other_extensions(root: str, arguments: list[str]) -> list[str]:
    """The property holds one list, so the user's own extensions have to be carried over."""
    prefix = f"{EXTENSION_PROPERTY}="
    values = re.findall(rf'{re.escape(prefix)}("[^"]*"|[^\s"]+)', _standing_options(root))
    values += [word.partition(prefix)[2] for word in arguments if prefix in word]
    return [value.strip('"') for value in values[-1:]]


def require_root(start: str) -> str:
    root = find_root(start)
    if root is None:
        raise UsageError(
            "cannot find a project",
            f"there is no `pom.xml` in `{start}` or above it",
            "run finerts in a Maven project",
        )
    return root
