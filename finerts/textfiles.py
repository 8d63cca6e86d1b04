"""The text files that users write by hand: settings and lists."""

import os
import re

from finerts.errors import UsageError

MOST_BYTES = 1 << 20


def text_of(path: str, name: str = "") -> str:
    """`name` is what an error calls it."""
    what = f"cannot read `{name or path}`"
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
        if max(len(text), os.path.getsize(path)) > MOST_BYTES:
            raise UsageError(what, "it is larger than 1 MiB")
    except UnicodeDecodeError as error:
        raise UsageError(what, "it is not UTF-8", "save it as UTF-8") from error
    except OSError as error:
        raise UsageError(what, error.strerror or str(error)) from error
    if "\0" in text:
        raise UsageError(what, "it is not UTF-8", "save it as UTF-8")
    return text


def listed_in(path: str) -> list[str]:
    """One entry a line. `#` starts a comment, at the start of a line or after a space."""
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in text_of(path).splitlines())
    return list(filter(None, lines))
