"""The built-in and the installed plugins."""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_dir

from finerts.build.gradle.command import Gradle
from finerts.build.maven.command import Maven
from finerts.build.tool import BuildTool
from finerts.errors import UsageError
from finerts.facts.hashing import checksum

if TYPE_CHECKING:
    import pluggy

    from finerts.selection.static.techniques import Technique


class Plugins:
    def __init__(self) -> None:
        self._hook = _installed()

    @cached_property
    def build_tools(self) -> list[BuildTool]:
        return [Maven(), Gradle(), *(self._hook.finerts_build_tool() if self._hook else ())]

    @cached_property
    def always_run(self) -> Callable[[str], str | None] | None:
        """Gives the reason, if any, to run a test. None if no plugin has such a rule."""
        if not self._hook or not self._hook.finerts_always_run.get_hookimpls():
            return None
        return lambda test: self._hook.finerts_always_run(test=test)

    def technique(self, name: str) -> "Technique":
        from finerts.selection.static.techniques import TECHNIQUES

        added = self._hook.finerts_technique() if self._hook else ()
        known: dict[str, Technique] = {each.name: each for each in (*added, *TECHNIQUES)}
        if name not in known:
            raise UsageError(
                f"there is no technique `{name}`", hint=f"use one of {', '.join(known)}"
            )
        return known[name]

    def report(self, document: Callable[[], dict[str, object]]) -> None:
        if self._hook:
            self._hook.finerts_report(run={"format": 1, **document()})


def _installed() -> Any:
    # Finding that there is no plugin takes longer than a run with no change, so it is remembered
    # until something is installed.
    folders = [folder for folder in sys.path if os.path.isdir(folder) and folder != os.getcwd()]
    state = checksum(folders, [os.stat(folder).st_mtime_ns for folder in folders])
    note = os.path.join(user_cache_dir("finerts", appauthor=False), "no-plugins", state)
    if os.path.exists(note):
        return None
    if (manager := plugin_manager()).get_plugins():
        return manager.hook
    with contextlib.suppress(OSError):
        os.makedirs(note)
    return None


def plugin_manager() -> "pluggy.PluginManager":
    """With the installed plugins. The hooks of `finerts usage` are declared when it is used."""
    import pluggy

    from finerts import hooks

    manager = pluggy.PluginManager("finerts")
    manager.add_hookspecs(hooks)
    try:
        manager.load_setuptools_entrypoints("finerts")
    except (ImportError, pluggy.PluginValidationError) as error:
        raise UsageError("cannot load a plugin", str(error)) from error
    for name, hook in vars(manager.hook).items():
        if not hook.has_spec() and not name.startswith("finerts_usage_"):
            raise UsageError("cannot load a plugin", f"`{name}` is not a hook")
    return manager
