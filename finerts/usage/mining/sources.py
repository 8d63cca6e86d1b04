"""Gathers the jars of a library's clients, from wherever they are named or found."""

import os
import tempfile
from collections.abc import Iterator

from finerts.build.maven.resolver import request
from finerts.build.sandbox import Limits, require_isolation
from finerts.ecosystem.clients import LOCAL, in_repository
from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop
from finerts.engine.plugins import Plugins
from finerts.errors import BuildError, UsageError
from finerts.facts.artifacts import coordinates
from finerts.facts.ecosystem import Client
from finerts.report.printer import Printer
from finerts.usage.isolated_build import build_isolated, unpack
from finerts.usage.mining.reading import jars_of, using
from finerts.usage.stages import stages

GITHUB = "github"
_BUILD_SECONDS, _TRIED_PER_CLIENT = 300, 3


class Sources:
    def __init__(self, library: Version, workshop: Workshop, printer: Printer) -> None:
        self._library, self._workshop, self._printer = library, workshop, printer
        self.jars: dict[str, list[str]] = {}

    def add(self, clients: list[Client]) -> None:
        """Versions of one artifact are one client, and the last that is named stands for it."""
        published = {c: artifact for c in clients if (artifact := coordinates(c.name))}
        self._workshop.resolver.prefetch(request("file", each) for each in published.values())
        known = {found.key: name for name in self.jars if (found := coordinates(name))}
        plugins = Plugins()
        for client in clients:
            if (artifact := published.get(client)) and artifact.key in known:
                if client.is_discovered:
                    continue
                del self.jars[known[artifact.key]]
            # The folder is committed, so it holds no path of this machine.
            name = os.path.basename(client.path) if os.path.isabs(client.name) else client.name
            name += " (another)" * (name in self.jars)
            self.jars[name] = jars_of(client, self._workshop, plugins)
            known |= {artifact.key: name} if artifact else {}

    def discover(self, source: str, most: int, must_isolate: bool) -> None:
        workshop = self._workshop
        if source == GITHUB:
            if must_isolate:
                require_isolation("the builds of projects on GitHub")
            self.jars |= dict(
                self._on_github(most, Limits(_BUILD_SECONDS, must_isolate=must_isolate))
            )
            return
        if source == LOCAL:
            found = in_repository(workshop.resolver.answer("repository"), ".jar")
        elif (
            found := stages().finerts_usage_clients(
                source=source, library=self._library.identity().key
            )
        ) is None:
            raise UsageError(
                f"there is no source `{source}`", hint="use local, ecosyste.ms or github"
            )
        self.add(using(found, workshop.packages_in(self._library.jars), workshop, most))

    def _on_github(self, most: int, limits: Limits) -> Iterator[tuple[str, list[str]]]:
        from finerts.usage.github.search import projects_using

        built = 0
        for tried, (name, archive) in enumerate(projects_using(self._library.identity()), 1):
            with tempfile.TemporaryDirectory(
                prefix="finerts-", ignore_cleanup_errors=True
            ) as scratch:
                try:
                    project = unpack(archive, os.path.realpath(scratch))
                    yield name, build_isolated(f"`{name}`", project, self._workshop, limits).jars
                    self._printer.note(f"Built `{name}`")
                    built += 1
                except BuildError as error:
                    self._printer.warn(f"left out `{name}`: {error.what}")
            if built == most or tried == most * _TRIED_PER_CLIENT:
                return
