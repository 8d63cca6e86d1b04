"""Maven as a build tool: its projects' roots, and the command that builds one."""

import os
import re

from finerts.build.model import BuildResult
from finerts.build.planning import Planner
from finerts.build.process import Command
from finerts.build.tool import launcher, names_work
from finerts.shipped import MAVEN_JAR

EXTENSION_PROPERTY = "maven.ext.class.path"
_SHORT_BUILD_FILES = 3000
_TAKE_A_VALUE = {
    *("-pl", "--projects", "-P", "--activate-profiles", "-T", "--threads", "-D", "--define"),
    *("-f", "--file", "-s", "--settings", "-gs", "--global-settings", "-t", "--toolchains"),
    *("-gt", "--global-toolchains", "-rf", "--resume-from", "-l", "--log-file", "-b", "--builder"),
    *("--color", "-fos", "--fail-on-severity"),
}


class Maven:
    name = "Maven"
    files: tuple[str, ...] = ("pom.xml",)
    has_direct_run = True

    def root_of(self, folder: str) -> str:
        """The outermost folder whose pom lists it as a module, directly or through others."""
        root = folder
        while folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
            pom = os.path.join(folder, "pom.xml")
            root = folder if os.path.isfile(pom) and root in _modules(pom) else root
        return root

    def plain_command(self, root: str, arguments: list[str]) -> Command:
        return plain_command(root, arguments)

    def build(
        self, root: str, arguments: list[str], planner: Planner, scratch: str, size: int
    ) -> BuildResult:
        from finerts.build.maven.session import MavenSession

        command = with_extension(root, arguments, scratch, size)
        return MavenSession(root, planner, scratch).run(command)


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
    program = launcher(root, "Maven", "mvn", ("mvnw", "mvnw.cmd"))
    goal = [] if names_work(arguments, _TAKE_A_VALUE) else ["test"]
    return Command([*program, "--batch-mode", *arguments, *goal], root, os.environ)


def with_extension(root: str, arguments: list[str], channel: str, files: int) -> Command:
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
    listed = (path for value in values[-1:] for path in value.strip('"').split(os.pathsep))
    return [path for path in listed if os.path.basename(path) != os.path.basename(MAVEN_JAR)]
