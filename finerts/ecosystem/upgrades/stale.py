"""Which direct dependencies have newer releases, and where each one's version is held."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from finerts.build.maven.resolver import Resolver, request
from finerts.ecosystem.upgrades.poms import Element, Place, read_pom
from finerts.facts.artifacts import Artifact, coordinates, releases_like

Module = dict[str, Any]
_PROPERTY = re.compile(r"\$\{([^}]+)\}")
_LISTS = ("dependencies/dependency", "dependencyManagement/dependencies/dependency")


@dataclass
class Upgrade:
    """Versions that can only move together."""

    held_in: str
    artifacts: list[Artifact] = field(default_factory=list)
    """What the version is that of: dependencies, a BOM or a parent."""
    places: set[Place] = field(default_factory=set)
    dependencies: set[str] = field(default_factory=set)
    newer: list[str] = field(default_factory=list)
    """Oldest first."""

    def matches(self, patterns: Sequence[str]) -> bool:
        names = (*self.dependencies, self.artifacts[0].key)
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


class _Holder(NamedTuple):
    held_in: str
    artifact: Artifact
    element: Element


def stale_dependencies(
    root: str, modules: list[Module], resolver: Resolver, only: Sequence[str]
) -> list[Upgrade]:
    """`only` has patterns for `group:artifact`. With none, all count."""
    holders, upgrades = _Holders(root, resolver), dict[object, Upgrade]()
    for module in modules:
        for declared in module["declared"]:
            dependency = coordinates(":".join(map(str, declared["artifact"])))
            if dependency and (holder := holders.of(module, declared, dependency)):
                place = holder.element.place
                key = str(holder.artifact) if holder.element.name == "version" else place
                upgrade = upgrades.setdefault(key, Upgrade(holder.held_in))
                upgrade.artifacts += {holder.artifact}.difference(upgrade.artifacts)
                upgrade.places.add(place)
                upgrade.dependencies.add(dependency.key)
    upgrades = {key: each for key, each in upgrades.items() if not only or each.matches(only)}
    ranges = {
        each: each._replace(version=f"({each.version},)")
        for upgrade in upgrades.values()
        for each in upgrade.artifacts
    }
    resolver.prefetch(request("versions", each, "pom") for each in ranges.values())
    for upgrade in upgrades.values():
        first, *others = (resolver.versions(ranges[each]) for each in upgrade.artifacts)
        common = (version for version in first if all(version in other for other in others))
        upgrade.newer = releases_like(upgrade.artifacts[0].version, common)
    return sorted((each for each in upgrades.values() if each.newer), key=lambda u: u.artifacts)


class _Holders:
    def __init__(self, root: str, resolver: Resolver) -> None:
        self._root, self._resolver, self._read = root, resolver, cache(read_pom)

    def of(self, module: Module, declared: dict[str, Any], dependency: Artifact) -> _Holder | None:
        poms = [self._read(self._file_of(*each)) for each in module["poms"]]
        source = os.path.realpath(declared["file"] or "")
        if pom := next((each for each in poms if each.file == source), None):
            versions = (v for path in _LISTS for v in pom.everywhere(f"{path}/version"))
            place = (declared["line"], declared["column"])
            before = [each for each in versions if (each.line, each.column) <= place]
            element = max(before, key=lambda each: (each.line, each.column), default=None)
            holder = _Holder("its declaration", dependency, element) if element else None
        else:
            holder = self._bom_of(module, poms, dependency)
        if holder and (own := self._editable(holder.element, module, poms)):
            shown = holder.held_in if own is holder.element else f"the property `{own.name}`"
            return _Holder(shown, holder.artifact, own)
        in_parent = (
            not holder or not self._is_own(holder.element) or self._is_inherited(holder, module)
        )
        own_poms = [each for each in poms if self._is_own(each)]
        parent = module["poms"][len(own_poms) :][:1]
        version = next(own_poms[-1].all("parent/version"), None)
        if in_parent and parent and version and version.text == parent[0][2]:
            return _Holder("the parent", Artifact(*parent[0][:3]), version)
        return None

    @staticmethod
    def _is_inherited(holder: _Holder, module: Module) -> bool:
        return any(name in module["properties"] for name in _PROPERTY.findall(holder.element.text))

    def _file_of(self, group: str, name: str, version: str, file: str | None) -> str:
        asked = request("file", Artifact(group, name, version), "pom")
        return os.path.realpath(file or self._resolver.answer(asked))

    def _is_own(self, element: Element) -> bool:
        return element.file.startswith(self._root + os.sep)

    def _bom_of(self, module: Module, poms: list[Element], dependency: Artifact) -> _Holder | None:
        imports = list(_imports(module, poms))
        self._resolver.prefetch(request("managed", bom, "pom") for bom, _ in imports)
        for bom, element in imports:
            asked = request("managed", bom, "pom")
            managed = (
                self._resolver.artifacts("managed", bom, "pom") if self._resolver.has(asked) else ()
            )
            if any(each.key == dependency.key for each in managed):
                return _Holder("a BOM", bom, element)
        return None

    def _editable(self, element: Element, module: Module, poms: list[Element]) -> Element | None:
        """The element of the project's own that spells the version out, if there is one."""
        for _ in module["properties"]:
            if not (named := _PROPERTY.fullmatch(element.text)):
                break
            value = module["properties"].get(named[1])
            defined = (each for pom in poms for each in pom.everywhere(f"properties/{named[1]}"))
            element = next(
                (each for each in defined if _filled(each.text, module) == value), element
            )
        return element if self._is_own(element) and not _PROPERTY.fullmatch(element.text) else None


def _imports(module: Module, poms: list[Element]) -> Iterator[tuple[Artifact, Element]]:
    for each in (found for pom in poms for found in pom.everywhere(_LISTS[1])):
        parts = (each.text_of(name) for name in ("groupId", "artifactId", "version"))
        bom = coordinates(_filled(":".join(parts), module))
        if bom and each.text_of("scope") == "import":
            yield bom, next(each.all("version"))


def _filled(text: str, module: Module) -> str:
    return _PROPERTY.sub(lambda found: module["properties"].get(found[1], found[0]), text)
