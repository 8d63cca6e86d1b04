"""Resolves artifacts through Maven, so that the user's mirrors, proxies and credentials apply."""

import json
import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from finerts.build.maven.command import with_extension
from finerts.build.maven.session import errors_in
from finerts.build.process import Child
from finerts.errors import BuildError
from finerts.facts.artifacts import Artifact
from finerts.workspace.cache import Cache

_EMPTY_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>io.finerts</groupId>
<artifactId>resolver</artifactId><version>0</version><packaging>pom</packaging></project>"""
_LASTING = ("file ", "runtime ", "test ", "managed ")


def request(what: str, artifact: Artifact, extension: str = "jar") -> str:
    """`what` is `file`, `managed`, `runtime`, `test`, or `versions` for a range."""
    classifier = f":{artifact.classifier}" if artifact.classifier else ""
    return f"{what} {artifact.key}:{extension}{classifier}:{artifact.version}"


class Resolver:
    def __init__(self, cache: Cache, project: str = "", arguments: Iterable[str] = ()) -> None:
        """A `project`'s wrapper, settings and repositories are used."""
        self._cache, self._project, self._arguments = cache, project, list(arguments)
        self._answers: dict[str, Any] = {}
        self._maven: Child | None = None
        self._folder, self._closing = "", ExitStack()

    def prefetch(self, requests: Iterable[str]) -> None:
        """All that is not yet known is asked at once, and downloaded side by side."""
        unknown = []
        for each in dict.fromkeys(requests):
            if each not in self._answers:
                kept = self._cache.get(f"resolved {each}")
                if kept is not None and _is_on_disk(each, kept):
                    self._answers[each] = kept
                else:
                    unknown.append(each)
        for each, answer in zip(unknown, self._ask(unknown) if unknown else (), strict=True):
            self._answers[each] = answer
            lasting = each.startswith(_LASTING) and "SNAPSHOT" not in f"{each} {answer}"
            if lasting and not isinstance(answer, dict):
                self._cache.put(f"resolved {each}", answer)

    def has(self, asked: str) -> bool:
        self.prefetch([asked])
        return not isinstance(self._answers[asked], dict)

    def answer(self, asked: str) -> Any:
        self.prefetch([asked])
        if isinstance(answer := self._answers[asked], dict):
            raise BuildError(f"cannot resolve `{asked.rpartition(' ')[2]}`", answer["error"])
        return answer

    def file(self, artifact: Artifact) -> str:
        return str(self.answer(request("file", artifact)))

    def artifacts(self, what: str, artifact: Artifact, extension: str = "jar") -> list[Artifact]:
        return [Artifact(*each) for each in self.answer(request(what, artifact, extension))]

    def versions(self, within: Artifact) -> list[str]:
        """Oldest first. Its version is a range, such as `(1.2,)`."""
        return list(self.answer(request("versions", within, "pom")))

    def modules(self) -> list[dict[str, Any]]:
        """As the project's poms are now."""
        self._answers.pop("modules", None)
        return list(self.answer("modules"))

    def close(self) -> None:
        self._closing.close()
        self._maven = None

    def _ask(self, requests: list[str]) -> list[Any]:
        """Maven stays until `close`, as starting it takes longer than most answers."""
        if self._maven is None:
            self._folder = self._closing.enter_context(
                tempfile.TemporaryDirectory(prefix="finerts-")
            )
        file = Path(self._folder, "requests")
        file.write_text("\n".join(requests), "utf-8")
        if self._maven is None:
            Path(self._folder, "pom.xml").write_text(_EMPTY_POM, "ascii")
            words = [*self._arguments, f"-Dfinerts.requests={file}", "validate"]
            self._maven = Child(
                with_extension(self._project or self._folder, words, self._folder, 0)
            )
            self._closing.callback(self._maven.stop)
        else:
            self._maven.tell("")
        if exited := self._maven.until_asked():
            self.close()
            raise BuildError("Maven cannot resolve artifacts", errors_in(exited.output))
        return list(json.loads(file.read_text("utf-8")))


def _is_on_disk(asked: str, answer: Any) -> bool:
    paths = [answer] if isinstance(answer, str) else [each[-1] for each in answer]
    return asked.startswith("managed ") or all(map(os.path.exists, paths))
