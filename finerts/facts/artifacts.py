"""Maven's coordinates, and which versions count as releases."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_COORDINATES = re.compile(r"(\w[\w.-]*):(\w[\w.-]*):(\w[\w.+-]*)", re.ASCII)
_PRE_RELEASE = re.compile(
    r"(?<![a-z])(alpha|beta|milestone|rc|cr|ea|pr|pre|preview|dev|snapshot|incubating"
    r"|[abm](?=\d))(?![a-z])",
    re.IGNORECASE,
)
_PLAIN_WORDS = {"final", "ga", "release", "sp", "v", "r"}


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    classifier: str = ""
    scope: str = ""
    path: str = ""
    """Empty until it is resolved."""

    @property
    def key(self) -> str:
        return f"{self.group}:{self.name}"

    def __str__(self) -> str:
        return f"{self.key}:{self.version}"


def coordinates(text: str) -> Artifact | None:
    """From `group:artifact:version`."""
    found = _COORDINATES.fullmatch(text)
    return Artifact(*found.groups()) if found else None


def releases_like(current: str, versions: Iterable[str]) -> list[str]:
    """No pre-release, no other flavour (`-android` for `-jre`), and no date for a number."""
    flavour = _flavour(current)
    found = [
        version
        for version in versions
        if version != current
        and not _PRE_RELEASE.search(version)
        and (_is_date(current) or not _is_date(version))
    ]
    alike = [version for version in found if _flavour(version) == flavour]
    # Guava had no flavours at first, and then only flavours.
    later = found[found.index(alike[-1]) + 1 :] if alike else found
    return alike + [v for v in later if not flavour and _flavour(v) == {"jre"}]


def _flavour(version: str) -> set[str]:
    return set(re.findall("[a-z]+", _PRE_RELEASE.sub("", version).lower())) - _PLAIN_WORDS


def _is_date(version: str) -> bool:
    return bool(re.match(r"\d{8}", version))
