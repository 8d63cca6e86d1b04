"""Paths written so that they mean the same in another checkout, or for another user."""

import os
import re


class Anchors:
    def __init__(self, root: str, repository: str) -> None:
        temporary = os.environ.get("TEMP" if os.name == "nt" else "TMPDIR") or "/tmp"
        places = {
            "{tmp}": temporary,
            "{home}": os.path.expanduser("~"),
            "{repository}": repository,
            "{root}": root,
        }
        self._places = {name: os.path.normpath(path) for name, path in places.items() if path}
        self._names = {path: name for name, path in self._places.items() if len(path) > 1}
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile(
            rf"(?<![\w.-])({'|'.join(map(re.escape, longest_first))})(?![\w.-])"
        )

    def in_text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], text)

    def portable(self, path: str) -> str:
        found = self._pattern.match(path)
        if found and path[found.end() :][:1] in ("", os.sep):
            path = self._names[found[0]] + path[found.end() :]
        return path.replace(os.sep, "/")

    def local(self, portable: str) -> str:
        anchor, slash, rest = portable.partition("/")
        return os.path.normpath(self._places.get(anchor, anchor) + slash + rest)
