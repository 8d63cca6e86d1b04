"""A client's tests as tasks that can run in a sandbox, against any version of the library."""

import os
import shutil
import zipfile
from dataclasses import replace

from finerts.build.maven.resolver import request
from finerts.build.sandbox import Sandbox
from finerts.build.tool import find_project
from finerts.ecosystem.confined_tests import confined
from finerts.ecosystem.copies import copy_project
from finerts.ecosystem.frameworks import is_framework
from finerts.ecosystem.versions import Version, built_tasks
from finerts.ecosystem.workshop import Workshop
from finerts.engine.plugins import Plugins
from finerts.errors import BuildError
from finerts.facts.artifacts import Artifact, coordinates
from finerts.facts.ecosystem import Client
from finerts.facts.task import TestTask

MOST_UNPACKED_BYTES = 1 << 30
_TEST_CLASSES = ["**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"]


def requests_for(artifact: Artifact) -> list[str]:
    tests = artifact._replace(classifier="tests")
    return [request("file", tests), request("file", artifact), request("test", artifact)]


def tasks_of(client: Client, workshop: Workshop, sandbox: Sandbox) -> list[TestTask]:
    if artifact := coordinates(client.name):
        tasks = [_published(artifact, workshop, sandbox.folder)]
    elif os.path.isdir(client.path):
        plugins = Plugins()
        root, tool = find_project(client.path, plugins.build_tools)
        copy = copy_project(root, sandbox.folder, workshop.files)
        tasks = built_tasks(copy, tool, plugins, [], "it")
        within = os.path.normpath(os.path.join(copy, os.path.relpath(client.path, root)))
        tasks = [task for task in tasks if (task.folder + os.sep).startswith(within + os.sep)]
    else:
        raise BuildError(f"`{client.path}` is not a project's folder on this machine")
    with_tests = (t for t in tasks if any(workshop.roots.at(f).classes for f in t.test_folders))
    return [confined(task, workshop, sandbox) for task in with_tests]


def _published(artifact: Artifact, workshop: Workshop, scratch: str) -> TestTask:
    """Laid out as a Maven project, since tests open `src/test/resources` and `target` by name."""
    resolver, folder = workshop.resolver, os.path.join(scratch, "project")
    resolver.prefetch(requests_for(artifact))
    jar, classes = (
        resolver.file(artifact._replace(classifier="tests")),
        f"{folder}/target/test-classes",
    )
    classes, content = os.path.normpath(classes), workshop.files.checksum(jar)
    if not os.path.exists(stamp := f"{scratch}-has-{content}"):
        # Earlier tests may have left links there, through which nothing must be unpacked.
        shutil.rmtree(scratch)
        with zipfile.ZipFile(jar) as archive:
            if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise BuildError("its tests jar holds more than 1 GiB")
            archive.extractall(classes)
            resources = [name for name in archive.namelist() if not name.endswith(".class")]
            archive.extractall(os.path.join(folder, "src", "test", "resources"), resources)
        os.mkdir(stamp)
    own = [classes, resolver.file(artifact)]
    others = [each.path for each in resolver.artifacts("test", artifact) if each.path]
    task = workshop.task([*own, *others], own, folder)
    return replace(task, test_folders=[classes], includes=_TEST_CLASSES, excludes=["**/*$*"])


def with_library(task: TestTask, version: Version, old: Version, workshop: Workshop) -> TestTask:
    """The library is probed, and so is each jar that leads into it.

    Of its dependencies, the client gets those that it lacks, and those that it had from `old`.
    """
    jars = [path for path in task.class_path if os.path.isfile(path)]
    swapped = {twin: jar for jar in version.jars for twin in _twins(jar, jars, workshop)}
    library = list(dict.fromkeys(swapped.values()))
    if not library:
        packages = {jar: workshop.library(jar).packages for jar in version.jars}
        library = [
            j for j in packages if any(workshop.users(r, packages[j]) for r in task.project_roots)
        ]
    added = [jar for jar in library if jar not in swapped.values()]
    before = set(map(workshop.content_of, old.dependencies))
    for jar in (needed := list(library)):
        for other in (*version.jars, *version.dependencies):
            if other not in needed and workshop.users(jar, workshop.library(other).packages):
                needed.append(other)
                twins = _twins(other, jars, workshop)
                swapped |= {twin: other for twin in twins if workshop.content_of(twin) in before}
                added += [] if twins else [other]
    class_path = list(dict.fromkeys([*(swapped.get(p, p) for p in task.class_path), *added]))
    own = [jar for jar in needed if jar in version.jars]
    packages_used = workshop.packages_in(own)
    probed = [
        path
        for path in class_path
        if path not in task.project_roots
        and not is_framework(path)
        and (path in own or workshop.users(path, packages_used))
    ]
    task = replace(task, class_path=class_path)
    task.probe(lambda jar: bool(library) and jar in probed)
    return task


def _twins(jar: str, others: list[str], workshop: Workshop) -> list[str]:
    """Other versions of it: most of the classes of the smaller are in the larger, and neither is a
    bundle of many libraries.
    """
    packages, found = workshop.library(jar).packages, []
    for other in others:
        theirs = workshop.library(other).packages
        if len(packages & theirs) * 3 > len(theirs):
            classes = [workshop.roots.at(each).classes.keys() for each in (jar, other)]
            found += [other] if len(classes[0] & classes[1]) * 2 > min(map(len, classes)) else []
    return found
