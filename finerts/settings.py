"""The optional `finerts.toml`, read once into a frozen value."""

import os
from dataclasses import dataclass, fields
from typing import Any

from finerts.errors import UsageError
from finerts.textfiles import text_of

FILE = "finerts.toml"
_KINDS: dict[type, tuple[type, str]] = {
    str: (str, "a string"),
    bool: (bool, "true or false"),
    tuple: (list, "a list of strings"),
}


@dataclass(frozen=True)
class Settings:
    """A list holds patterns, in which `*` matches any text."""

    build_tool: str = ""
    member_graph: bool = True
    always_run: tuple[str, ...] = ()
    run_all_on: tuple[str, ...] = ()
    stable_programs: tuple[str, ...] = ()
    stable_servers: tuple[str, ...] = ()


def load_settings(root: str) -> Settings:
    path = os.path.join(root, FILE)
    if not os.path.lexists(path):
        return Settings()
    import tomllib

    try:
        table = tomllib.loads(text_of(path, FILE))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"cannot read `{FILE}`", str(error)) from error
    names = {field.name.replace("_", "-"): field.name for field in fields(Settings)}
    for key, value in table.items():
        if key not in names:
            known = ", ".join(f"`{name}`" for name in names)
            raise UsageError(
                f"cannot read `{FILE}`", f"`{key}` is not a setting", f"the settings are {known}"
            )
        kind, words = _KINDS[type(getattr(Settings, names[key]))]
        if not isinstance(value, kind) or (kind is list and {*map(type, table[key])} - {str}):
            raise UsageError(f"cannot read `{FILE}`", f"`{key}` must be {words}")
    values: dict[str, Any] = {
        names[key]: tuple(value) if isinstance(value, list) else value
        for key, value in table.items()
    }
    return Settings(**values)
