"""How tests and facts are written, and how a changed fact is said in words.

A fact's name is `kind:subject`. A test is `pkg.Class#method`, followed by ` (in pkg.Suite)` if
another class runs it.
"""

import re

LAUNCH = "launch:"
FILTER = "filter:"
USED = "used:"
FAILURE = "state:it failed"
"""Marks a footprint as that of a failure, where those are kept."""
STEADY = "steady"
"""The stored value of a fact that only notes something, such as a process that was started."""

_WORDS = {
    "method": "{} changed",
    "field": "field {} changed",
    "link": "{} now resolves to another class",
    "shape": "the supertypes or initialiser of {} changed",
    "overrides": "{} overrides other library methods",
    "header": "the modifiers or annotations of {} changed",
    "view": "{} looks different to reflection",
    "bytes": "the class file of {} changed",
    "classes": "a class changed, and one that cannot be read may use it",
    "test": "the declaration of {} changed",
    "fixture": "the set-up or annotations of {} changed",
    "suite-fixture": "the set-up of the whole suite changed",
    "discovery": "the members of {} changed",
    "suites": "a test class changed",
    "library": "the library that holds {} changed",
    "libraries": "a library changed",
    "resource": "resource {} changed",
    "stamp": "the keys of {} changed",
    "file": "file {} changed",
    "exists": "{} appeared or disappeared",
    "listing": "the files in {} changed",
    "property": "system property {} changed",
    "env": "environment variable {} changed",
    "relaxed": "a variable or property that Spring reads as {} changed",
    "launch": "the JDK, the test JVM's settings or a `run-all-on` file changed",
    "filter": "it last ran under another test filter",
    "process": "it starts the program {}",
    "server": "it talks to the server at {}",
    "native": "it loads the native library {}",
    "unknown": "it is run by {}, which finerts does not understand",
    "unsteady": "{} changed while it ran",
}
NEVER_HOLD = ("process", "server", "native", "unknown", "unsteady")
_PRIMITIVES = dict(
    zip(
        "ZBCSIJFD",
        ["boolean", "byte", "char", "short", "int", "long", "float", "double"],
        strict=True,
    )
)


def split_fact(name: str) -> tuple[str, str]:
    kind, _, subject = name.partition(":")
    return kind, subject


def describe(name: str) -> str:
    """Why a test runs, given a fact of its that no longer holds."""
    kind, subject = split_fact(name)
    if subject == "*" and kind in ("property", "env"):
        return f"it reads every {'system property' if kind == 'property' else 'variable'}"
    return _WORDS.get(kind, "{} changed").format(f"`{readable(kind, subject)}`")


def readable(kind: str, subject: str) -> str:
    """`a.B#f(I[Ljava/lang/String;)V` becomes `a.B#f(int, String[])`."""
    if kind in ("file", "exists", "listing", "unsteady"):
        return subject.removeprefix("{root}/")
    if kind in ("resource", "stamp", "property", "env", "relaxed", "test"):
        return subject
    return re.sub(r"\(([^()]*)\)\[*(?:L[^;]*;|[A-Z])", _parameters, subject)


def _parameters(descriptor: re.Match[str]) -> str:
    types = re.findall(r"(\[*)(?:L([^;]*);|(\w))", descriptor[1])
    names = (
        (_PRIMITIVES.get(letter) or name.rpartition("/")[2]) + "[]" * len(depth)
        for depth, name, letter in types
    )
    return f"({', '.join(names)})"


def split_test(test: str) -> tuple[str, str]:
    """A test's class and method. The method is empty for a class that is ignored as a whole."""
    class_name, _, method = re.sub(r" \(in [^()]*\)$", "", test).partition("#")
    return class_name, method


def everything_in(root: str) -> str:
    """Stands, in a list of tests, for all that a class runs."""
    return f"*{root}"
