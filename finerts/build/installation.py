"""What `finerts init` changes: one line of the project, and a folder that git ignores.

Without the folder, as on a colleague's machine, the line does nothing.
"""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from finerts.build.gradle.command import SETTINGS
from finerts.build.maven.command import EXTENSION_PROPERTY
from finerts.errors import UsageError
from finerts.shipped import GRADLE_SCRIPT, INSTALLED, MAVEN_JAR

_SHIMS = {"Maven": MAVEN_JAR, "Gradle": GRADLE_SCRIPT}
_JAR, _SCRIPT = (f"{INSTALLED}/{os.path.basename(shim)}" for shim in _SHIMS.values())
_OPTION = f"-D{EXTENSION_PROPERTY}="
_LINES = {
    "settings.gradle": f"if (file('{_SCRIPT}').exists()) apply from: '{_SCRIPT}'",
    "settings.gradle.kts": f'if (file("{_SCRIPT}").exists()) apply(from = "{_SCRIPT}")',
}


class Edit(NamedTuple):
    """Of a file of the project, as text in which each byte is one character."""

    name: str
    before: str
    after: str


def is_installed(root: str, tool: str) -> bool:
    return tool in _SHIMS and Path(root, INSTALLED, os.path.basename(_SHIMS[tool])).exists()


def is_current(root: str, tool: str) -> bool:
    shim = Path(_SHIMS[tool])
    return Path(root, INSTALLED, shim.name).read_bytes() == shim.read_bytes()


def install(root: str, tool: str) -> Edit:
    name, before = _file_of(root, tool)
    after = before if _JAR in before or _SCRIPT in before else _with_line(root, name, before)
    copy_shim(root, tool)
    return _apply(root, Edit(name, before, after))


def copy_shim(root: str, tool: str) -> None:
    """It is not in `.mrts/`, because a restored cache must not supply code."""
    folder, shim = Path(root, INSTALLED), Path(_SHIMS[tool])
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n", "ascii")
    words = [sys.executable, "-P", "-m", "finerts", "serve", tool]
    (folder / f"{tool.lower()}-command").write_text("\0".join(words), "utf-8")
    Path(shutil.copyfile(shim, folder / "partial")).replace(folder / shim.name)


def remove(root: str, tool: str) -> Edit:
    name, before = _file_of(root, tool)
    line = re.escape(_LINES.get(name, _OPTION + _JAR))
    after = re.sub(rf"^{line}\r?\n|(\r?\n|\A){line}\Z", "", before, flags=re.MULTILINE)
    after = re.sub(rf"[:;]{re.escape(_JAR)}", "", after)
    if _JAR in after or _SCRIPT in after:
        raise UsageError(f"cannot undo the change to `{name}`", "its line for finerts was edited")
    for own in (os.path.basename(_SHIMS[tool]), f"{tool.lower()}-command"):
        Path(root, INSTALLED, own).unlink(missing_ok=True)
    if not any(is_installed(root, each) for each in _SHIMS):
        shutil.rmtree(Path(root, INSTALLED), ignore_errors=True)
    return _apply(root, Edit(name, before, after))


def _file_of(root: str, tool: str) -> tuple[str, str]:
    if tool not in _SHIMS:
        raise UsageError(f"`finerts init` does not know {tool}")
    names = [".mvn/maven.config"] if tool == "Maven" else list(SETTINGS)
    fresh = names[-1] if Path(root, "build.gradle.kts").exists() else names[0]
    name = next((each for each in names if Path(root, each).exists()), fresh)
    path = Path(root, name)
    text = path.read_bytes().decode("latin-1") if path.exists() else ""
    if "\0" in text:
        raise UsageError(f"cannot edit `{name}`", "it is UTF-16 or not text", "save it as UTF-8")
    return name, text


def _with_line(root: str, name: str, text: str) -> str:
    if name not in _LINES:
        _refuse_to_hide(root)
        if _OPTION in text:
            listed = rf'{re.escape(_OPTION)}("[^"]*|\S*)'
            return re.sub(listed, lambda found: f"{found[0]}{os.pathsep}{_JAR}", text)
    line, ending = _LINES.get(name, _OPTION + _JAR), "\r\n" if "\r\n" in text else "\n"
    return text + (line + ending if text[-1:] in ("", "\n") else ending + line)


def _refuse_to_hide(root: str) -> None:
    """Maven takes the nearest `.mvn` folder, and the strongest list of extensions."""
    above = [folder / ".mvn" for folder in Path(root).parents if any(folder.glob(".mvn/*.*"))]
    if above and not Path(root, ".mvn").exists():
        raise UsageError("cannot add `.mvn/maven.config`", f"it would hide `{above[0]}` from Maven")
    options = Path(root, ".mvn/jvm.config")
    if options.exists() and _OPTION.encode() in options.read_bytes():
        raise UsageError(
            "cannot add the extension",
            f"it would hide those that `.mvn/jvm.config` lists in `{EXTENSION_PROPERTY}`",
            "move that option to `.mvn/maven.config`",
        )


def _apply(root: str, edit: Edit) -> Edit:
    path = Path(root, edit.name)
    if edit.after and edit.after != edit.before:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(edit.after.encode("latin-1"))
    elif edit.before and not edit.after:
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    return edit
