"""Finds Maven projects that use one version of a library, through GitHub's code search."""

import base64
import os
import re
from collections.abc import Iterator

from lxml import etree

from finerts.errors import BuildError, UsageError
from finerts.facts.artifacts import Artifact
from finerts.usage.github.api import REPOSITORY, Service

_PAGE, _PAGES = 100, 10
_SIZES = ("<4000", "4000..7999", "8000..15999", ">=16000")
"""A search gives at most 1,000 results, so there is one for each size of pom."""


def projects_using(library: Artifact) -> Iterator[tuple[str, bytes]]:
    """Each repository's name, with an archive of its sources."""
    if not (token := os.environ.get("GITHUB_TOKEN")):
        raise UsageError("GitHub's code search needs a token", hint="set GITHUB_TOKEN")
    service, seen = Service(token), set()
    for size in _SIZES:
        query = '"{}" "{}" "{}" filename:pom.xml path:/ size:{}'.format(*library[:3], size)
        for page in range(1, _PAGES + 1):
            items = service.ask(
                "GET", "/search/code", params={"q": query, "per_page": _PAGE, "page": page}
            )["items"]
            for item in items:
                name = item["repository"]["full_name"]
                if name in seen or item["path"] != "pom.xml" or not re.fullmatch(REPOSITORY, name):
                    continue
                seen.add(name)
                try:
                    pom = service.ask("GET", f"/repos/{name}/contents/pom.xml")["content"]
                    if declares(base64.b64decode(pom), library):
                        yield name, service.sources(name, "HEAD")
                except BuildError:
                    continue  # It has gone, or is too large.
            if len(items) < _PAGE:
                break


def declares(pom: bytes, library: Artifact) -> bool:
    """The search also finds the three words apart."""
    root = etree.fromstring(
        pom or b"<empty/>", etree.XMLParser(resolve_entities=False, recover=True)
    )

    def filled(text: str | None) -> str:
        named = re.fullmatch(r"\$\{([\w.-]+)\}", (text or "").strip())
        return ((named and root.findtext(f"{{*}}properties/{{*}}{named[1]}")) or text or "").strip()

    parts = ("groupId", "artifactId", "version")
    dependencies = root.iter("{*}dependency") if root is not None else ()
    return any(
        tuple(filled(e.findtext(f"{{*}}{p}")) for p in parts) == library[:3] for e in dependencies
    )
