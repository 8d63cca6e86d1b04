"""Ant's path patterns, which Maven's plugins use to include and exclude files."""

import re
from collections.abc import Callable, Iterable

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matcher(includes: Iterable[str], excludes: Iterable[str]) -> Callable[[str], bool]:
    """No includes means every path. An empty pattern, from an unset property, is ignored."""
    included, excluded = (
        _compile([*filter(None, includes)] or ["**"]),
        _compile([*filter(None, excludes)]),
    )
    return lambda path: bool(included.fullmatch(path)) and not excluded.fullmatch(path)


def _compile(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_translate, patterns)) or "(?!)")


def _translate(pattern: str) -> str:
    pattern = pattern.strip().replace("\\", "/")
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", pattern + ("**" if pattern.endswith("/") else ""))
    return "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
