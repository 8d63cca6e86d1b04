"""Loads the installed plugins."""

import os
import sys
from collections.abc import Callable

from finerts.errors import UsageError
from finerts.facts.hashing import checksum
from finerts.workspace.cache import Cache


def always_run_rule(cache: Cache) -> Callable[[str], str | None] | None:
    # Finding that there is no plugin takes longer than a run with no change, so it is remembered
    # until something is installed.
    installed = checksum(
        [os.stat(folder).st_mtime_ns for folder in sys.path[1:] if os.path.isdir(folder)],
        sys.path[1:],
    )
    if cache.get("no plugins") == installed:
        return None
    import pluggy

    from finerts import hooks

    manager = pluggy.PluginManager("finerts")
    manager.add_hookspecs(hooks)
    try:
        if not manager.load_setuptools_entrypoints("finerts"):
            cache.put("no plugins", installed)
            return None
        manager.check_pending()
    except (ImportError, pluggy.PluginValidationError) as error:
        raise UsageError("cannot load a plugin", str(error)) from error
    return lambda test: manager.hook.finerts_always_run(test=test)
