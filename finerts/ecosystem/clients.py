"""Where a library's clients come from: the user, the local Maven repository, or ecosyste.ms."""

import json
import os
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from finerts.errors import BuildError, UsageError
from finerts.facts.artifacts import Artifact, coordinates
from finerts.facts.ecosystem import Client
from finerts.textfiles import listed_in

MOST_CLIENTS = 10_000
LOCAL, ECOSYSTEMS = "local", "ecosyste.ms"
ECOSYSTEMS_CREDIT = "Clients were listed by ecosyste.ms, whose data is under CC BY-SA 4.0."
_PAGE, _TRIES, _LONGEST_WAIT = 100, 4, 60


def named_clients(names: Iterable[str], files: Iterable[str], needed: bool) -> list[Client]:
    """A path in a file is relative to that file."""
    listed = [(name, "") for name in names]
    listed += [(name, os.path.dirname(file)) for file in files for name in listed_in(file)]
    if needed and not listed:
        raise UsageError("no client was named", hint="give `--client`, `--clients` or `--discover`")
    if len(listed) > MOST_CLIENTS:
        raise UsageError(f"there are more than {MOST_CLIENTS:,} clients")
    return list(dict.fromkeys(_named(name, folder) for name, folder in listed))


def _named(name: str, folder: str) -> Client:
    if coordinates(name):
        return Client(name)
    if not os.path.exists(path := os.path.realpath(os.path.join(folder, name))):
        raise UsageError(
            f"`{name}` is not a client", hint="give `group:artifact:version`, or a path that exists"
        )
    return Client(name, path)


def in_repository(repository: str, suffix: str) -> Iterator[Artifact]:
    """The newest version of each artifact that has a file with this suffix."""
    for folder, below, _ in os.walk(repository):
        below.sort()
        *group, name = Path(folder).relative_to(repository).parts or ("",)
        versions = [v for v in below if Path(folder, v, f"{name}-{v}{suffix}").is_file()]
        if versions:
            newest = max(versions, key=lambda version: [*map(int, re.findall(r"\d+", version))])
            if artifact := coordinates(f"{'.'.join(group)}:{name}:{newest}"):
                yield artifact


def dependents(library: str) -> Iterator[Artifact]:
    """The latest releases that depend on `group:artifact`, the most used first. Then theirs."""
    base = os.environ.get("FINERTS_ECOSYSTEMS_URL", "https://packages.ecosyste.ms")
    registries = _get(f"{base}/api/v1/registries")
    maven = [each for each in registries if each.get("ecosystem") == "maven"]
    if not maven:
        raise BuildError("cannot list clients", "ecosyste.ms names no Maven registry")
    registry = quote(max(maven, key=lambda each: bool(each.get("default")))["name"], safe="")
    waiting = [library]
    for name in waiting:
        address = f"{base}/api/v1/registries/{registry}/packages/{quote(name, safe='')}"
        for page in islice(count(1), MOST_CLIENTS // _PAGE):
            query = f"sort=dependent_packages_count&order=desc&per_page={_PAGE}&page={page}"
            if not (found := _get(f"{address}/dependent_packages?{query}")):
                break
            for each in found:
                artifact = coordinates(f"{each.get('name')}:{each.get('latest_release_number')}")
                if artifact and artifact.key not in waiting:
                    waiting.append(artifact.key)
                    yield artifact


def _get(address: str) -> list[dict[str, Any]]:
    asked = urllib.request.Request(address, headers={"User-Agent": "finerts"})
    for attempt in count(1):
        try:
            with urllib.request.urlopen(asked, timeout=60) as response:
                return [dict(each) for each in json.load(response)]
        except urllib.error.HTTPError as error:
            if error.code == 404:
                break
            if error.code not in (429, 502, 503, 504) or attempt == _TRIES:
                raise BuildError("ecosyste.ms refuses to list clients", str(error)) from error
            wait = error.headers.get("Retry-After", "")
            time.sleep(min(int(wait) if wait.isdecimal() else 2**attempt, _LONGEST_WAIT))
        except (OSError, ValueError, TypeError) as error:
            hint = "name clients with `--client`, or use `--discover local`"
            raise BuildError("cannot list clients from ecosyste.ms", str(error), hint) from error
    return []
