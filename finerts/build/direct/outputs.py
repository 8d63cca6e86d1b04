"""The classes in the build's output folders, and the sources that they came from."""

import os
from collections.abc import Iterable
from pathlib import Path

from finerts.build.model import BuildModel, CompileStep
from finerts.facts.classes import ClassSummary, top_level
from finerts.workspace.roots import Roots
from finerts.workspace.summaries import Summaries

Classes = dict[str, ClassSummary]


class Outputs:
    def __init__(self, model: BuildModel, roots: Roots, summaries: Summaries) -> None:
        self._model, self._roots, self._summaries = model, roots, summaries

    def seen_by(self, step: CompileStep) -> list[str]:
        path = {step.output, *step.class_path, *step.module_path, *step.patch}
        return [*dict.fromkeys(each.output for each in self._model.compiles if each.output in path)]

    def names_in(self, output: str) -> list[str]:
        """Not module descriptors, other releases' versions, or classes kept as resources."""
        copied = [copy.folder for copy in self._model.resources if copy.output == output]
        kept = {name for folder in copied for name in self._roots.at(folder).classes}
        names = self._roots.at(output).classes
        return [
            n for n in names if n not in kept and not n.startswith(("META-INF.", "module-info"))
        ]

    def summary(self, output: str, name: str) -> ClassSummary | None:
        content = self._roots.at(output).classes.get(name)
        path = Path(output, name.replace(".", os.sep) + ".class")
        return self._summaries.get(name, content, path.read_bytes) if content else None

    def classes_in(self, output: str, packages: set[str] | None = None) -> Classes:
        names = self.names_in(output)
        wanted = (n for n in names if packages is None or n.rpartition(".")[0] in packages)
        return {name: summary for name in wanted if (summary := self.summary(output, name))}

    def just_made(self, folder: str) -> Classes:
        self._roots.forget([folder])
        return self.classes_in(folder)

    def classes_of(self, output: str, sources: Iterable[str]) -> Classes:
        names = set(sources)
        classes = self.classes_in(output, {n.rpartition("/")[0].replace("/", ".") for n in names})
        return {name: each for name, each in classes.items() if source_of(each) in names}

    def sources_of_subclasses(self, step: CompileStep, supertypes: set[str]) -> set[str]:
        outputs = self.seen_by(step) if supertypes else ()
        classes = [each for output in outputs for each in self.classes_in(output).values()]
        found: Classes = {}
        while supertypes:
            new = {s.name: s for s in classes if not supertypes.isdisjoint(s.supertypes)}
            supertypes = new.keys() - found.keys()
            found |= new
        return set(map(source_of, found.values()))


def source_of(summary: ClassSummary) -> str:
    package, slash, simple = top_level(summary.name).replace(".", "/").rpartition("/")
    return package + slash + (summary.source or f"{simple}.java")
