"""Reads a configured Surefire or Failsafe mojo, and words the changes that carry out a plan."""

import os
import re
import shlex
from typing import Any

from finerts.build import switches
from finerts.build.maven.command import EXTENSION_PROPERTY
from finerts.build.planning import Plan, added_options
from finerts.build.tool import jdk_of, jdk_running
from finerts.errors import BuildError
from finerts.facts.hashing import checksum_of_bytes
from finerts.facts.task import TestTask

Message = dict[str, Any]
Answer = dict[str, str | bool | list[str]]

TEST_GOALS = {("maven-surefire-plugin", "test"), ("maven-failsafe-plugin", "integration-test")}
_NESTED_CLASSES = "**/*$*"
_DEFAULT_INCLUDES = {
    "test": ["**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"],
    "integration-test": ["**/IT*", "**/*IT", "**/*ITCase"],
}
_FILTERS = {
    *("test", "includes", "excludes", "includesFile", "excludesFile", "groups", "excludedGroups"),
    *("includeJUnit5Engines", "excludeJUnit5Engines", "suiteXmlFiles", "dependenciesToScan"),
}
# These either cannot change an outcome, or are covered by finer facts.
_NOT_LAUNCH = {
    *("argLine", "systemProperties", "systemPropertyVariables", "systemPropertiesFile", "basedir"),
    *("environmentVariables", "additionalClasspathElements", "classpathDependencyExcludes", "jvm"),
    *("classpathDependencyScopeExclude", "classesDirectory", "testClassesDirectory", "skipITs"),
    *("skip", "skipTests", "skipExec", "failIfNoTests", "failIfNoSpecifiedTests", "encoding"),
    *("testFailureIgnore", "printSummary", "reportFormat", "useFile", "trimStackTrace", "tempDir"),
    *("redirectTestOutputToFile", "reportsDirectory", "projectBuildDirectory", "summaryFile"),
    *("testSourceDirectory", "enableOutErrElements", "enablePropertiesElement", "jdkToolchain"),
    *("consoleOutputReporter", "statelessTestsetInfoReporter", "forkedProcessExitTimeoutInSeconds"),
}
_DIRECT_CAN = {
    *("includes", "excludes", "groups", "excludedGroups", "properties", "workingDirectory"),
    *("forkCount", "forkMode", "reuseForks", "runOrder", "enableAssertions", "useModulePath"),
    *("useManifestOnlyJar", "shutdown", "enableProcessChecker", "forkNode"),
}
_DIRECT_ORDERS = ("filesystem", "alphabetical", "reversealphabetical")


def is_skipped(mojo: Message) -> bool:
    return any(mojo["fields"].get(name) for name in ("skip", "skipTests", "skipExec", "skipITs"))


def is_forking(fields: Message) -> bool:
    return str(fields.get("forkCount")).strip() != "0" and fields.get("forkMode") not in (
        "never",
        "none",
    )


def task_of(mojo: Message, session: Message, root: str) -> TestTask:
    fields, configured = mojo["fields"], mojo["configured"]
    if mojo["classPath"] is None:
        raise BuildError(
            f"cannot work with `{mojo['plugin']}` {mojo['version']}",
            "it does not show its class path",
        )
    class_path = [os.path.normpath(os.path.join(mojo["folder"], p)) for p in mojo["classPath"]]
    built = tuple(module["buildFolder"] + os.sep for module in session["modules"])
    module = os.path.relpath(mojo["folder"], root).replace(os.sep, "/")
    filters = {name: value for name, value in configured.items() if name in _FILTERS}
    for name in filters.keys() & {"includesFile", "excludesFile"}:
        filters[name] = checksum_of_bytes(content_of(fields[name]))
    launch = {n: v for n, v in configured.items() if n not in _FILTERS and n not in _NOT_LAUNCH}
    java = fields.get("jvm") or mojo["toolchain"]
    task = TestTask(
        key=f"{module}:{mojo['goal']}:{mojo['execution']}",
        folder=mojo["folder"],
        test_folders=[os.path.normpath(fields["testClassesDirectory"])],
        class_path=class_path,
        project_roots=[p for p in class_path if p.startswith(built) or not os.path.isfile(p)],
        jdk=jdk_running(java) if java else jdk_of(session["javaHome"]),
        repository=session["repository"],
        reports=fields["reportsDirectory"],
        jvm_options=_split(_arg_line(mojo)),
        properties=_properties(mojo, session),
        environment=dict.fromkeys(fields.get("excludedEnvironmentVariables") or ())
        | {name: value or "" for name, value in (fields.get("environmentVariables") or {}).items()},
        launch=launch | {"version": mojo["version"]},
        filter=filters,
        includes=_class_patterns(fields.get("includes")) or _default_includes(mojo),
        excludes=_class_patterns(fields.get("excludes")) or [_NESTED_CLASSES],
        working_folder=fields.get("workingDirectory") or mojo["folder"],
        parameters=(fields.get("properties") or {}).get("configurationParameters") or "",
        retries=bool(fields.get("rerunFailingTestsCount")),
        ignores_failures=bool(fields.get("testFailureIgnore")),
        may_stop_early=bool(fields.get("skipAfterFailureCount")),
        writes_reports=not fields.get("disableXmlReport")
        and "statelessTestsetReporter" not in launch,
    )
    task.needs_build = _why_not_direct(task, fields)
    return task


def content_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""  # If it must exist, Surefire will say so itself.


def _arg_line(mojo: Message) -> str:
    """Surefire fills in `@{name}` as it forks, which is how JaCoCo's agent arrives."""
    line = (mojo["fields"].get("argLine") or "") if is_forking(mojo["fields"]) else ""
    return re.sub(r"@\{([^}]*)\}", lambda found: mojo["properties"].get(found[1], found[0]), line)


def _split(line: str) -> list[str]:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return list(words)
    except ValueError:
        return [line]  # Surefire will refuse the open quote itself.


def _properties(mojo: Message, session: Message) -> dict[str, str]:
    fields = mojo["fields"]
    properties = dict(fields.get("systemProperties") or {})
    if path := fields.get("systemPropertiesFile"):
        # As part of the launch, since the file's own properties are not known here.
        properties["java.finerts.file"] = checksum_of_bytes(content_of(path))
    properties |= fields.get("systemPropertyVariables") or {}
    if fields.get("promoteUserPropertiesToSystemProperties", True):
        properties |= session["userProperties"]
    properties |= {"basedir": mojo["folder"], "localRepository": session["repository"]}
    for name in (EXTENSION_PROPERTY, *switches.ALL, *switches.SKIP):
        properties.pop(name, None)
    return {name: value or "" for name, value in properties.items()}


def _class_patterns(patterns: list[str | None] | None) -> list[str]:
    """As patterns for the path of a class, without its extension."""
    names = (name.strip() for pattern in patterns or () for name in (pattern or "").split(","))
    paths = (re.sub(r"\.(java|class|\*)$", "", name).replace(".", "/") for name in names if name)
    return [path if path.startswith(("**/", "%", "!")) else f"**/{path}" for path in paths]


def _default_includes(mojo: Message) -> list[str]:
    version = [int(number) for number in re.findall(r"\d+", mojo["version"])[:2]]
    patterns = _DEFAULT_INCLUDES[mojo["goal"]]
    return [each for each in patterns if each != "**/*Tests" or version >= [2, 20]]


def _why_not_direct(task: TestTask, fields: Message) -> str:
    unknown = (task.launch.keys() | task.filter.keys()) - _DIRECT_CAN - {"version"}
    if fields.get("systemPropertiesFile"):
        unknown.add("systemPropertiesFile")
    if (fields.get("properties") or {}).keys() - {"configurationParameters"}:
        unknown.add("properties")
    if task.launch.get("forkCount", "1") != "1" or task.launch.get("forkMode", "once") != "once":
        unknown.add("forkCount")
    if task.launch.get("reuseForks", "true") != "true":
        unknown.add("reuseForks")
    if task.launch.get("runOrder", "filesystem") not in _DIRECT_ORDERS:
        unknown.add("runOrder")
    if any(re.search("[%!#]", pattern) for pattern in task.includes + task.excludes):
        unknown.add("includes")
    if "${surefire." in repr([task.jvm_options, task.properties, task.working_folder]):
        unknown.add("forkNumber")
    return f"Surefire's setting `{min(unknown)}` is in use" if unknown else ""


def changes_for(plan: Plan, mojo: Message, task: TestTask) -> Answer:
    """The mojo's fields to set."""
    if not plan.folder:
        return {"skip": True}
    fields = mojo["fields"]
    *flags, option = added_options(task, plan.folder, plan.is_brief)
    quote = "'" if '"' in option else '"'
    own = (fields.get("argLine") or "") if is_forking(fields) else ""
    answer: Answer = {"argLine": " ".join([own, *flags, f"{quote}{option}{quote}"]).strip()}
    if not is_forking(fields):
        answer |= {"forkCount": "1", "forkMode": "once"}
    if plan.leaves_out:
        answer |= {"failIfNoTests": False, "failIfNoSpecifiedTests": False}
    # Surefire opens only the packages of the classes that it scanned, so a module needs them all.
    modular = any(os.path.isfile(os.path.join(r, "module-info.class")) for r in task.project_roots)
    names = [name for name in plan.settled if re.fullmatch(r"[\w.]+", name)]
    # With TestNG, a class whose own tests are left out may still set up the whole suite.
    testng = any(os.path.basename(path).startswith("testng") for path in task.class_path)
    if not modular and not testng:
        any_of = "|".join(name.replace(".", r"\W") for name in names) or "NoSuchTest"
        theirs = [pattern for pattern in fields.get("excludes") or () if pattern]
        default = [] if theirs or fields.get("excludesFile") else [_NESTED_CLASSES]
        answer["excludes"] = [*theirs, *default, rf"%regex[({any_of})(\$.*)?\.class]"]
    return answer
