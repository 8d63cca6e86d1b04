"""Runs every client's job, the likeliest breaks first, and resumes where it was stopped."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from finerts.build.direct.profile import is_never_input
from finerts.build.sandbox import Limits
from finerts.ecosystem.clients import LOCAL, dependents, in_repository
from finerts.ecosystem.downstream import fleet
from finerts.ecosystem.downstream.job import Job
from finerts.ecosystem.downstream.suites import requests_for
from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop, class_files, kept_folder
from finerts.errors import BuildError
from finerts.facts.artifacts import coordinates
from finerts.facts.classes import package_of, simple_name
from finerts.facts.ecosystem import Client, ClientResult
from finerts.facts.hashing import checksum
from finerts.selection.members import member_table
from finerts.selection.static.differences import Differences

_ASKED_AT_ONCE, _LOOKED_AT_PER_CLIENT = 25, 20
_WEIGHTS = {"removed": 20, "edited": 1}


@dataclass(frozen=True)
class Downstream:
    workshop: Workshop
    versions: list[Version]
    technique: str
    limits: Limits
    processes: int = 1
    scheduler: str | None = None

    def results(self, clients: list[Client]) -> Iterator[ClientResult]:
        workshop = self.workshop
        jars = [[*map(workshop.content_of, v.jars + v.dependencies)] for v in self.versions]
        folder = kept_folder("downstream", jars, self.technique, repr(self.limits))
        saved = {client: Path(folder, self._key(client)) for client in clients}
        for path in filter(Path.exists, saved.values()):
            yield ClientResult.from_plain(json.loads(path.read_text("ascii")))
        waiting = {
            c.name: c for c in self._likeliest_first([c for c in saved if not saved[c].exists()])
        }
        jobs = [Job(c, self.versions, self.technique, self._limits_of(c)) for c in waiting.values()]
        workshop.cache.save()
        for result in fleet.results(jobs, self.processes, self.scheduler) if jobs else ():
            if not result.error:
                partial = Path(folder, "partial")
                partial.write_text(json.dumps(vars(result)), "ascii")
                partial.replace(saved[waiting[result.client]])
            yield result
        shutil.rmtree(folder)

    def _limits_of(self, client: Client) -> Limits:
        return replace(self.limits, must_isolate=self.limits.must_isolate and client.is_discovered)

    def _key(self, client: Client) -> str:
        files = self._files_in(client.path) if client.path else {}
        return checksum(client, sorted(files.items()))

    def _files_in(self, root: str) -> dict[str, str]:
        return self.workshop.files.tree(root, lambda folder: is_never_input(root, folder))

    def _likeliest_first(self, clients: list[Client]) -> list[Client]:
        """By how much of what changed each client's classes name."""
        workshop = self.workshop
        published = {client: found for client in clients if (found := coordinates(client.name))}
        workshop.resolver.prefetch(r for each in published.values() for r in requests_for(each))
        if len(clients) < 2:
            return clients
        then, now = (
            workshop.program(v.jars, v.dependencies)
            for v in self.versions[:: len(self.versions) - 1]
        )
        names = (
            n
            for n in then.classes.class_names()
            if then.classes.content_of(n) != now.classes.content_of(n)
        )
        changed: dict[str, list[tuple[bytes, int]]] = {}
        for name, key, how in Differences(now, names, lambda n: member_table(then, n)).members:
            changed.setdefault(name, []).append((simple_name(key).encode(), _WEIGHTS.get(how, 0)))
        packages = set(map(package_of, changed))
        simple = {name.rpartition(".")[2].encode(): its for name, its in changed.items()}

        def texts(client: Client) -> Iterable[bytes]:
            if client.path:
                sources = (n for n in self._files_in(client.path) if n.endswith((".java", ".kt")))
                return (Path(client.path, name).read_bytes() for name in sources)
            try:
                jar = workshop.resolver.file(published[client])
            except BuildError:
                return ()
            users = set(workshop.users(jar, packages))
            return (data for name, data in class_files(jar) if name in users) if users else ()

        def score(client: Client) -> int:
            total = 0
            for words in (set(re.findall(rb"[\w$<>]+", text)) | {b""} for text in texts(client)):
                members = (each for name in words & simple.keys() for each in simple[name])
                total += sum(weight for member, weight in members if member in words)
            return total

        return sorted(clients, key=score, reverse=True)


def with_tests(source: str, library: Version, workshop: Workshop, most: int) -> list[Client]:
    """Those that publish their tests, and have the library among their tests' dependencies."""
    if source == LOCAL:
        listed = in_repository(workshop.resolver.answer("repository"), "-tests.jar")
    else:
        listed = dependents(library.identity().key)
    packages = workshop.packages_in(library.jars)
    candidates = islice(listed, max(most * _LOOKED_AT_PER_CLIENT, 200))
    found: list[Client] = []
    while len(found) < most and (batch := list(islice(candidates, _ASKED_AT_ONCE))):
        workshop.resolver.prefetch(requests_for(each)[0] for each in batch)
        batch = [each for each in batch if workshop.resolver.has(requests_for(each)[0])]
        workshop.resolver.prefetch(asked for each in batch for asked in requests_for(each))
        for each in (e for e in batch if all(map(workshop.resolver.has, requests_for(e)))):
            jars = [other.path for other in workshop.resolver.artifacts("test", each)]
            own = workshop.library(workshop.resolver.file(each)).packages
            has_it = any(
                packages & workshop.library(j).packages for j in filter(os.path.isfile, jars)
            )
            found += [Client(str(each), is_discovered=True)] * (has_it and packages.isdisjoint(own))
    return found[:most]
