"""Compiles what must be compiled."""

import os
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from finerts.build.direct.api import ApiChange, api_change
from finerts.build.direct.changes import sources_among
from finerts.build.direct.javac import Job, all_sources, run_javac
from finerts.build.direct.outputs import Classes, Outputs
from finerts.build.direct.processors import Processors, note_heads
from finerts.build.direct.proof import prove
from finerts.build.direct.staging import Staged
from finerts.build.model import BuildModel, CompileStep
from finerts.bytecode import jvm
from finerts.errors import BuildError, NeedsBuildError
from finerts.facts.classes import top_level
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files

_WORTH_AN_ARCHIVE = 30
"""A smaller project is likely a trial, which should not leave 20 MB in the cache."""


class Compiler:
    def __init__(
        self, model: BuildModel, files: Files, outputs: Outputs, cache: Cache, scratch: str
    ) -> None:
        self._model, self._files, self._outputs = model, files, outputs
        self._cache, self._scratch = cache, scratch
        self._changes: dict[str, ApiChange] = defaultdict(ApiChange)
        self._staged: list[Staged] = []
        self._rebuilt: set[str] = set()
        """Output folders whose old classes must not be seen."""

    def compile(self, changed: set[str]) -> list[Staged]:
        classes = sum(len(self._outputs.names_in(step.output)) for step in self._model.compiles[:2])
        if jvm.start(self._model.jdk, classes >= _WORTH_AN_ARCHIVE) != self._model.jdk:
            raise NeedsBuildError("the JDK changed since finerts started")
        for step in self._model.compiles:
            self._compile(step, sources_among(step, changed))
        for staged in self._staged:
            staged.check(self._model)
        for staged in self._staged:
            staged.commit()
            if Processors(staged.step, self._files, self._cache).names:
                note_heads(staged.step, self._cache, staged.sources)
        jvm.has_compiled()
        return self._staged

    def _compile(self, step: CompileStep, sources: dict[str, str]) -> None:
        """Compile, see whom that affects, and compile again with those, until nobody is added."""
        seen = self._outputs.seen_by(step) if sources or self._staged else []
        upstream = [each for each in self._staged if each.step.output in seen]
        if not sources and not upstream:
            return
        processors = Processors(step, self._files, self._cache)
        order = [each.output for each in self._model.compiles]
        places = [order.index(folder) for folder in processors.built_in if folder in order]
        if any(order.index(each.step.output) <= max(places, default=-1) for each in upstream):
            raise NeedsBuildError("an annotation processor of this project may have changed")
        change = ApiChange(everything=not all(map(os.path.exists, sources)))
        for output in seen:
            change.add(self._changes[output])
        staged = Staged(
            step, os.path.join(self._scratch, str(len(self._staged))), sources, [], False
        )
        compiled: tuple[set[str], bool] = (set(), False)
        own = ApiChange()
        while True:
            sources |= self._affected(step, change)
            if not staged.regenerated:
                inputs = self._processors_inputs(processors, [*upstream, staged], seen)
                staged.regenerated = inputs is not None
                sources |= inputs or {}
            if not sources or compiled == (set(sources), change.everything):
                break
            compiled = (set(sources), change.everything)
            processing = staged.regenerated or processors.has_lombok
            prove(step, processors.has_lombok, self._cache, f"{staged.folder}-proof")
            old = self._old_classes(staged, change.everything)
            self._javac(staged, processing, change.everything)
            own = api_change(old, self._outputs.just_made(staged.folder))
            staged.replaced = list(old)
            change.add(own)
        if sources:
            self._staged.append(staged)
            self._changes[step.output].add(own)
            if change.everything:
                self._rebuilt.add(step.output)
                self._changes[step.output].everything = True

    def _processors_inputs(
        self, processors: Processors, staged: list[Staged], outputs: list[str]
    ) -> dict[str, str] | None:
        if not processors.names:
            return None
        names = (name for each in staged for name in each.sources.values())
        changed = {name.removesuffix(".java").replace("/", ".") for name in names}
        changed.update(top_level(name) for each in staged for name in each.replaced)
        places = {name: output for output in outputs for name in self._outputs.names_in(output)}
        return processors.inputs(
            staged[-1].sources,
            changed,
            places,
            lambda name: self._outputs.summary(places[name], name) if name in places else None,
        )

    def _is_alone(self, step: CompileStep) -> bool:
        """Whether no other step writes to its folder."""
        return [each.output for each in self._model.compiles].count(step.output) == 1

    def _old_classes(self, staged: Staged, everything: bool) -> Classes:
        step = staged.step
        if everything and self._is_alone(step):
            return self._outputs.classes_in(step.output)
        made = Path(step.generated).rglob("*.java") if staged.regenerated else ()
        names = (path.relative_to(step.generated).as_posix() for path in made)
        return self._outputs.classes_of(step.output, [*staged.sources.values(), *names])

    def _javac(self, staged: Staged, processing: bool, everything: bool) -> None:
        step = staged.step
        if staged.regenerated and self._is_alone(step):
            # Processors may act otherwise if they find the classes that they made before.
            everything |= staged.sources.keys() >= all_sources(step).keys()
        view = partial(self._view, self._rebuilt | ({step.output} if everything else set()))
        modules = {
            each.output: each.module_name for each in self._model.compiles if each.module_name
        }
        present = [path for path in staged.sources if os.path.exists(path)]
        succeeded, output = run_javac(Job(step, present, staged.folder, processing, view, modules))
        if not succeeded and (processing or step.module_name):
            raise NeedsBuildError("javac reports an error, which may be due to compiling in part")
        if not succeeded:
            raise BuildError("the sources do not compile", output.rstrip())

    def _view(self, hidden: set[str], entry: str) -> list[str]:
        staged = [each.folder for each in self._staged if each.step.output == entry]
        return staged if entry in hidden else [*staged, entry]

    def _affected(self, step: CompileStep, change: ApiChange) -> dict[str, str]:
        if not (change.everything or change.names):
            return {}
        sources = all_sources(step)
        if change.everything or not all(name.isascii() for name in change.names):
            return sources
        names = b"|".join(re.escape(name.encode()) for name in sorted(change.names))
        mention = re.compile(rb"(?:" + names + rb")(?![\w$])")
        subclasses = self._outputs.sources_of_subclasses(step, change.supertypes)
        return {
            path: name
            for path, name in sources.items()
            if name in subclasses or _mentions(mention, Path(path).read_bytes())
        }


def _mentions(name: re.Pattern[bytes], text: bytes) -> bool:
    """A pattern that starts by looking behind would be tried at every byte."""
    starts = (found.start() for found in name.finditer(text))
    return any(not text[start - 1 : start].isalnum() for start in starts)
