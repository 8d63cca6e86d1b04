"""Holds what was compiled until every step has succeeded.

The build's own folders change only then. After a compile error or a kill, a later `mvn` therefore
still sees what is stale.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from finerts.build.direct.changes import is_overwritten, later_copies
from finerts.build.direct.javac import compiler_made, generated
from finerts.build.model import BuildModel, CompileStep
from finerts.errors import NeedsBuildError


@dataclass
class Staged:
    step: CompileStep
    folder: str
    sources: dict[str, str]
    """Each with its path within its root. Some may have been removed."""
    replaced: list[str]
    """The classes that those sources made before."""
    regenerated: bool
    """Whether the processors made all of their files again."""

    def made(self) -> list[Path]:
        paths = (path for path in Path(self.folder).rglob("*") if path.is_file())
        return [path.relative_to(self.folder) for path in paths]

    def check(self, model: BuildModel) -> None:
        """Raise if another step of the build would now make something else of these files."""
        made = set(map(str, self.made()))
        for name in {*map(_file_of, self.replaced), *(n for n in made if n.endswith(".class"))}:
            built, ours = os.path.join(self.step.output, name), Path(self.folder, name)
            copies = list(map(Path, later_copies(model, built)))
            if not copies and not is_overwritten(model, built):
                continue
            if not (copies and all(p.exists() for p in (ours, *copies))) or any(
                copy == Path(built) or copy.read_bytes() != ours.read_bytes() for copy in copies
            ):
                raise NeedsBuildError(f"the build goes on to copy or rewrite `{ours.name}`")
            # That step would be handed the same bytes, so what it left stands.
            ours.unlink()
            self.replaced = [each for each in self.replaced if _file_of(each) != name]
        for name in compiler_made(self.step) - made if self.regenerated else ():
            if not name.endswith(".class"):
                raise NeedsBuildError(f"an annotation processor no longer makes `{name}`")

    def commit(self) -> None:
        """Top-level classes go first and come last: Maven takes a missing one as a stale source."""
        step, made = self.step, sorted(self.made(), key=lambda path: "$" not in path.name)
        for name in sorted(self.replaced, key=lambda name: "$" in name):
            if not name.endswith("package-info") or not self._still_has_package_info(name):
                Path(step.output, _file_of(name)).unlink(missing_ok=True)
        if self.regenerated:
            shutil.rmtree(step.generated, ignore_errors=True)
            shutil.copytree(generated(self.folder), step.generated)
        copied = {
            path for path in made if path.suffix != ".class" and (step.output / path).exists()
        }
        for path in made:
            Path(step.output, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(self.folder, path), Path(step.output, path))
        # Maven removes stale classes, and notices a removed source, only if these lists name them.
        created = [str(path) for path in made if path not in copied]
        for name, lines in (("createdFiles.lst", created), ("inputFiles.lst", self.sources)):
            status = Path(step.status_folder, name)
            if status.exists():
                known = status.read_text("utf-8", "surrogateescape").splitlines()
                status.write_text(
                    "".join(f"{line}\n" for line in dict.fromkeys([*known, *lines])),
                    "utf-8",
                    "surrogateescape",
                )

    def _still_has_package_info(self, name: str) -> bool:
        """Maven writes this class itself where javac does not."""
        source = name.replace(".", "/") + ".java"
        return any(its == source and os.path.exists(path) for path, its in self.sources.items())


def _file_of(class_name: str) -> str:
    return class_name.replace(".", os.sep) + ".class"
