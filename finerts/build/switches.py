"""Why a build must run all its tests, in the same words for every build tool."""

from collections.abc import Mapping

ALL = ("finerts.all", "ekstazi.forceall")
SKIP = ("finerts.skip", "ekstazi.skipme")
COVERAGE_GATE = "the build enforces JaCoCo coverage, which every test adds to"
RELEASE = "the build deploys or releases"


def is_on(names: tuple[str, ...], properties: Mapping[str, str | None]) -> str:
    """The first of these switches that is."""
    return next((n for n in names if (properties.get(n, "false") or "").lower() != "false"), "")


def why_all(properties: Mapping[str, str | None]) -> str:
    name = is_on(ALL + SKIP, properties)
    return f"`-D{name}` was given" if name else ""


def given_in(arguments: list[str]) -> dict[str, str]:
    pairs = (word[2:].partition("=") for word in arguments if word.startswith("-D"))
    return {name: value for name, _, value in pairs}
