"""Reads each client's classes into usage graphs, on all cores."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, repeat
from multiprocessing import get_context
from typing import NamedTuple

from finerts.build.maven.resolver import request
from finerts.build.tool import find_project
from finerts.bytecode import jvm
from finerts.ecosystem.copies import copy_project
from finerts.ecosystem.versions import built_tasks, version_of
from finerts.ecosystem.workshop import Workshop, class_files, kept_folder, naming
from finerts.engine.plugins import Plugins
from finerts.errors import BuildError
from finerts.facts.artifacts import Artifact, coordinates
from finerts.facts.classes import package_of
from finerts.facts.ecosystem import Client
from finerts.facts.usage import UsageGraph
from finerts.usage.mining.graphs import ClientCode
from finerts.usage.stages import stages

_WORTH_PROCESSES, _ASKED_AT_ONCE, _LOOKED_AT_PER_CLIENT = 8, 50, 50


class Reading(NamedTuple):
    graphs: list[UsageGraph]
    references: dict[tuple[str, str, str], str]


def jars_of(client: Client, workshop: Workshop, plugins: Plugins) -> list[str]:
    """A project's folder is built in a copy."""
    if artifact := coordinates(client.name):
        return [workshop.resolver.file(artifact)]
    path = client.path
    if not any(os.path.isfile(os.path.join(path, f)) for t in plugins.build_tools for f in t.files):
        if os.path.isfile(path) and not workshop.library(path).packages:
            raise BuildError(f"`{client.name}` is not a jar with classes")
        return [path]
    root, tool = find_project(path, plugins.build_tools)
    copy = copy_project(root, kept_folder("source client", root), workshop.files)
    return version_of(client.name, built_tasks(copy, tool, plugins, [], f"`{client.name}`")).jars


def using(
    candidates: Iterable[Artifact], packages: set[str], workshop: Workshop, most: int
) -> list[Client]:
    """Those that call the library, and do not hold a copy of it."""
    candidates, found = islice(candidates, max(most * _LOOKED_AT_PER_CLIENT, 5000)), list[Client]()
    while len(found) < most and (batch := list(islice(candidates, _ASKED_AT_ONCE))):
        workshop.resolver.prefetch(request("file", each) for each in batch)
        for each in (each for each in batch if workshop.resolver.has(request("file", each))):
            jar = workshop.resolver.file(each)
            if packages.isdisjoint(workshop.library(jar).packages) and workshop.users(
                jar, packages
            ):
                found.append(Client(str(each), is_discovered=True))
    return found[:most]


def readings(
    jars: Mapping[str, list[str]], packages: set[str], jdk: str
) -> Iterator[tuple[str, Reading]]:
    """`jars` has each client's jars, or folders of classes."""
    if len(jars) < _WORTH_PROCESSES:
        yield from ((name, _read(its, packages, jdk)) for name, its in jars.items())
        return
    # A JVM does not survive a fork.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        yield from zip(
            jars, pool.map(_read, jars.values(), repeat(packages), repeat(jdk)), strict=True
        )


def _read(jars: list[str], packages: set[str], jdk: str) -> Reading:
    jvm.start(jdk)
    named = naming(packages)
    found = (each for jar in jars for each in class_files(jar))
    classes = {n: data for n, data in found if package_of(n) not in packages and named.search(data)}
    code = ClientCode(classes, packages)
    graphs = [graph for its in stages().finerts_usage_graphs(code=code) for graph in its]
    return Reading(graphs, code.references())
