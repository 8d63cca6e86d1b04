"""Compiles what must be compiled.

All steps write to a staging folder, and the build's own folders change only once every step has
succeeded. After a compile error or a kill, a later `mvn` therefore still sees what is stale.
"""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from finerts.build.direct.api import ApiChange, api_change
from finerts.build.direct.changes import sources_among
from finerts.build.direct.javac import all_sources, compile_into
from finerts.build.direct.proof import prove
from finerts.build.model import BuildModel, CompileStep
from finerts.bytecode import jvm
from finerts.errors import BuildError, NeedsBuildError
from finerts.facts.classes import ClassSummary, top_level
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files
from finerts.workspace.summaries import Summaries

Classes = dict[str, ClassSummary]


class Compiler:
    def __init__(
        self, model: BuildModel, files: Files, summaries: Summaries, cache: Cache, scratch: str
    ) -> None:
        self._cache = cache
        self._model, self._files, self._summaries, self._scratch = model, files, summaries, scratch
        self._changes: dict[str, ApiChange] = defaultdict(ApiChange)
        self._staged: list[tuple[CompileStep, str, dict[str, str], Classes]] = []
        """For each step that ran: its staging folder, its sources, and the classes they replace."""
        self._rebuilt: set[str] = set()
        """Output folders whose old classes must not be seen."""

    def compile(self, changed: set[str]) -> int:
        """Returns how many sources were compiled."""
        if jvm.start(self._model.jdk) != self._model.jdk:
            raise NeedsBuildError("the JDK changed since finerts started")
        for step in self._model.compiles:
            self._compile(step, sources_among(step, changed))
        for step, folder, sources, old in self._staged:
            _commit(step, folder, sources, old)
        return sum(len(sources) for _, _, sources, _ in self._staged)

    def _compile(self, step: CompileStep, sources: dict[str, str]) -> None:
        """Compile, see whom that affects, and compile again with those, until nobody is added."""
        change = ApiChange()
        for output in self._changes.keys() & {step.output, *step.class_path}:
            change.add(self._changes[output])
        change.everything |= not all(map(os.path.exists, sources))
        folder = os.path.join(self._scratch, f"classes-{len(self._staged)}")
        compiled: tuple[set[str], bool] = (set(), False)
        old: Classes = {}
        while True:
            sources |= self._affected(step, change)
            if not sources or compiled == (set(sources), change.everything):
                break
            prove(step, self._model.jdk, self._cache, f"{folder}-proof")
            compiled = (set(sources), change.everything)
            old = self._classes_of(step, sources.values())
            if (
                change.everything
                and [s.output for s in self._model.compiles].count(step.output) == 1
            ):
                old = self._classes_in(step.output, "")
            present = [path for path in sources if os.path.exists(path)]
            class_path = self._class_path(step, change.everything)
            succeeded, output = compile_into(folder, step, present, class_path)
            if not succeeded:
                raise BuildError("the sources do not compile", output.rstrip())
            change.add(api_change(old, self._classes_in(folder, "")))
        if sources:
            self._staged.append((step, folder, sources, old))
            self._changes[step.output].add(api_change(old, self._classes_in(folder, "")))
            if change.everything:
                self._rebuilt.add(step.output)
                self._changes[step.output].everything = True

    def _class_path(self, step: CompileStep, everything: bool) -> list[str]:
        hidden = self._rebuilt | ({step.output} if everything else set())
        path = []
        for entry in step.class_path:
            path += [folder for staged, folder, _, _ in self._staged if staged.output == entry]
            path += [] if entry in hidden else [entry]
        return path

    def _affected(self, step: CompileStep, change: ApiChange) -> dict[str, str]:
        if not (change.everything or change.names):
            return {}
        sources = all_sources(step)
        if change.everything or not all(name.isascii() for name in change.names):
            return sources
        names = b"|".join(re.escape(name.encode()) for name in sorted(change.names))
        mention = re.compile(rb"(?<![\w$])(?:" + names + rb")(?![\w$])")
        subclasses = self._sources_of_subclasses(step, change.supertypes)
        return {
            path: name
            for path, name in sources.items()
            if name in subclasses or mention.search(Path(path).read_bytes())
        }

    def _sources_of_subclasses(self, step: CompileStep, supertypes: set[str]) -> set[str]:
        if not supertypes:
            return set()
        outputs = {each.output for each in self._model.compiles} & {step.output, *step.class_path}
        classes = [s for output in outputs for s in self._classes_in(output, "").values()]
        found: dict[str, ClassSummary] = {}
        while supertypes:
            new = {s.name: s for s in classes if not supertypes.isdisjoint(s.supertypes)}
            supertypes = new.keys() - found.keys()
            found |= new
        return set(map(_source_of, found.values()))

    def _classes_of(self, step: CompileStep, sources: Iterable[str]) -> Classes:
        names = set(sources)
        packages = {name.rpartition("/")[0] for name in names}
        classes = (
            s
            for package in packages
            for s in self._classes_in(step.output, package, False).values()
        )
        return {summary.name: summary for summary in classes if _source_of(summary) in names}

    def _classes_in(self, output: str, package: str, deep: bool = True) -> Classes:
        top = os.path.join(output, package)
        entries = self._files.tree(top, lambda folder: not deep or folder.endswith("META-INF"))
        copied = [copy.folder for copy in self._model.resources if copy.output == output]
        classes = {}
        for entry, content in entries.items():
            path = f"{package}/{entry}".lstrip("/")
            if entry.endswith(".class") and not any(Path(each, path).exists() for each in copied):
                name = path.removesuffix(".class").replace("/", ".")
                classes[name] = self._summaries.get(name, content, Path(top, entry).read_bytes)
        return classes


def _source_of(summary: ClassSummary) -> str:
    package, slash, simple = top_level(summary.name).replace(".", "/").rpartition("/")
    return package + slash + (summary.source or f"{simple}.java")


def _commit(step: CompileStep, folder: str, sources: dict[str, str], old: Classes) -> None:
    """Top-level classes go first and come last: Maven takes a missing one as a stale source."""
    made = sorted(
        (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()),
        key=lambda path: "$" not in path.name,
    )
    for name in sorted(old, key=lambda name: "$" in name):
        if not name.endswith("package-info") or not _still_has_package_info(name, sources):
            Path(step.output, name.replace(".", "/") + ".class").unlink(missing_ok=True)
    for path in made:
        Path(step.output, path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(folder, path), Path(step.output, path))
    # Maven removes stale classes, and notices a removed source, only if these lists name them.
    for name, lines in (("createdFiles.lst", map(str, made)), ("inputFiles.lst", sources)):
        status = Path(step.status_folder, name)
        if status.exists():
            known = status.read_text("utf-8", "surrogateescape").splitlines()
            status.write_text(
                "".join(f"{line}\n" for line in dict.fromkeys([*known, *lines])),
                "utf-8",
                "surrogateescape",
            )


def _still_has_package_info(name: str, sources: dict[str, str]) -> bool:
    """Maven writes this class itself where javac does not."""
    source = name.replace(".", "/") + ".java"
    return any(within == source and os.path.exists(path) for path, within in sources.items())
