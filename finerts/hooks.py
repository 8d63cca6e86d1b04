"""Every hook that a plugin can implement. A plugin names its module as a `finerts` entry point."""

import pluggy

hookspec = pluggy.HookspecMarker("finerts")
hookimpl = pluggy.HookimplMarker("finerts")


@hookspec(firstresult=True)
def finerts_always_run(test: str) -> str | None:
    """Called during selection for each test that would be left out, as `pkg.Class#method`.

    Return the reason why it must run all the same, or None.
    """
