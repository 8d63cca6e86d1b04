"""Every hook that a plugin can implement, and the types that they use.

A plugin names its module as an entry point in the group `finerts`.
"""

from typing import Any

import pluggy

from finerts.build.tool import BuildTool
from finerts.selection.static.techniques import Technique, View

__all__ = ["BuildTool", "Technique", "View", "hookimpl"]

hookspec = pluggy.HookspecMarker("finerts")
hookimpl = pluggy.HookimplMarker("finerts")


@hookspec(firstresult=True)
def finerts_always_run(test: str) -> str | None:
    """Called during selection for each test that would be left out, as `pkg.Class#method`.

    Return the reason why it must run all the same, or None.
    """


@hookspec
def finerts_report(run: dict[str, Any]) -> None:
    """Called after each run, with the document that `finerts run --json` prints."""


@hookspec
def finerts_technique() -> Technique | None:
    """Called when `--technique` is given. Return a technique that it can name."""


@hookspec
def finerts_build_tool() -> BuildTool | None:
    """Called as a command starts. Return a build tool to stand beside Maven and Gradle."""
