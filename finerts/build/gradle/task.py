"""Reads a Gradle test task, as the init script describes it."""

import os
import re
from typing import Any

from finerts.build import switches
from finerts.build.tool import jdk_of, jdk_running
from finerts.facts.hashing import checksum_of_bytes
from finerts.facts.task import TestTask

Message = dict[str, Any]
_FILTERS = re.compile("include|exclude|suiteXml")
_RELEASES = re.compile(
    r"PublishTo(Maven|Ivy)Repository|publish(Plugins)?|artifactoryPublish|(deploy|release)"
    r"|(jreleaser|deploy)[A-Z]\w*"
)


def task_of(message: Message, root: str) -> TestTask:
    module = os.path.relpath(os.path.realpath(message["folder"]), root).replace(os.sep, "/")
    arguments, options = message["arguments"], message["options"]
    class_path = [os.path.normpath(path) for path in message["classPath"]]
    # The task searches these folders whether they are on its class path or not.
    folders = [os.path.normpath(path) for path in message["testFolders"]]
    filters = {name: repr(value) for name, value in options.items() if _FILTERS.match(name)}
    filters |= {"patterns": repr(message["patterns"]), "scans": repr(message["scans"])}
    for path in filter(os.path.isfile, options.get("suiteXmlFiles", ())):
        with open(path, "rb") as file:
            filters["suiteXmlFiles"] += checksum_of_bytes(file.read())
    launch = {name: repr(value) for name, value in options.items() if name not in filters}
    launch |= {name: str(message[name]) for name in ("framework", "forkEvery", "workingFolder")}
    environment = message["environment"] | {"FINERTS_CHANNEL": None}
    whole = _why_whole(message["tasks"])
    return TestTask(
        key=f"{module}:gradle:{message['name']}",
        folder=message["folder"],
        test_folders=folders,
        hidden=sorted(name[: -len(".class")].replace("/", ".") for name in message["hidden"]),
        class_path=class_path,
        project_roots=[*dict.fromkeys([*filter(_is_built, class_path), *folders])],
        jdk=jdk_running(message["java"]) if message["java"] else jdk_of(message["javaHome"]),
        repository=message["userHome"],
        runner_folders=[
            *filter(None, [message["home"]]),
            os.path.join(message["userHome"], "caches"),
        ],
        reports=message["reports"],
        jvm_options=[word for word in arguments if not word.startswith("-D")],
        properties=switches.given_in(arguments),
        environment=dict.fromkeys(os.environ) | environment,
        launch=launch,
        filter=filters,
        working_folder=message["workingFolder"],
        retries=True,  # A plugin may. If so, the task succeeds although a test has failed.
        ignores_failures=message["ignoresFailures"],
        may_stop_early=message["failFast"],
        writes_reports=message["writesReports"],
        why_all=whole or switches.why_all(message["switches"]),
        is_indivisible=bool(whole),
    )


def _is_built(path: str) -> bool:
    """A folder, or a jar that Gradle has made of a project's classes."""
    libraries = os.path.dirname(path)
    classes = os.path.join(os.path.dirname(libraries), "classes")
    return not os.path.isfile(path) or (
        os.path.basename(libraries) == "libs" and os.path.isdir(classes)
    )


def _why_whole(names: list[str]) -> str:
    """Given the names and types of all the tasks that the build will run."""
    if "JacocoCoverageVerification" in names:
        return switches.COVERAGE_GATE
    return switches.RELEASE if any(map(_RELEASES.fullmatch, names)) else ""
