"""Names the facts behind what a test JVM read outside its own code."""

import os
import re
from functools import cached_property

from finerts.facts.recording import Mark, Recording
from finerts.workspace.present import Present

_SCANNERS = ("org.springframework.", "net.bytebuddy.", "org.hibernate.", "org.jboss.jandex")
"""Libraries that read a class file for its declarations, and not for its code."""
_BUILD_STAMP = re.compile(r"(git|META-INF/build-info)\.properties")
_STAMP_READERS = ("GitProperties", "BuildProperties")


class OutsideFacts:
    def __init__(self, recording: Recording, present: Present) -> None:
        self._recording, self._present = recording, present

    def __call__(self, mark: Mark) -> Mark | str | None:
        """A fact's name, another mark that says it better, or None if nothing can change."""
        match mark.kind:
            case "resource":
                return self._resource(mark.name.lstrip("/"), mark)
            case "file" | "exists" | "listing":
                return self._file(mark)
            case "server" if mark.name in self._recording.listening:
                return None
        return f"{mark.kind}:{mark.name}"

    def _resource(self, name: str, mark: Mark) -> Mark | str:
        class_name = name.removesuffix(".class").replace("/", ".")
        if mark.by.startswith(_SCANNERS):
            if name.endswith(".class") and self._present.program.summary(class_name):
                return Mark("members", class_name, mark.by)
            if _BUILD_STAMP.fullmatch(name) and not self._names_stamp:
                return f"stamp:{name}"
        return f"resource:{name}"

    @cached_property
    def _scratch(self) -> set[str]:
        """Folders that the JVM wrote into."""
        return {os.path.dirname(path) for path in self._recording.written}

    @cached_property
    def _names_stamp(self) -> bool:
        """Whether the project can look a value up. If not, only Spring's start-up reads it."""
        program = self._present.program
        summaries = filter(None, map(program.summary, program.classes.class_names()))
        members = (member for summary in summaries for member in summary.members.values())
        return any(reader in member.references for member in members for reader in _STAMP_READERS)

    def _file(self, mark: Mark) -> Mark | str | None:
        path = mark.name
        if path in self._recording.written and (mark.kind == "exists" or not mark.seen):
            return None  # It looked whether it had to make the file.
        portable = self._present.anchors.portable(path)
        if mark.kind == "listing" and not portable.startswith("{root}") and path in self._scratch:
            return None
        if not _is_as_seen(mark):
            return f"unsteady:{portable}"
        for root in (each.path for each in self._present.class_path.roots if mark.kind == "file"):
            if path.startswith(root + os.sep) and not os.path.isdir(path):
                return self._resource(path[len(root) + 1 :].replace(os.sep, "/"), mark)
        return f"{mark.kind}:{portable}"


def _is_as_seen(mark: Mark) -> bool:
    try:
        status = os.stat(mark.name)
    except (OSError, ValueError):
        return not mark.seen
    if not mark.seen or mark.kind == "exists" or (mark.kind == "file" and os.path.isdir(mark.name)):
        return bool(mark.seen)
    size, millis = map(int, mark.seen.split())
    now = status.st_mtime_ns // 1_000_000
    # Some JDKs give whole seconds.
    return millis in (now, now // 1000 * 1000) and (
        mark.kind == "listing" or size == status.st_size
    )
