"""Which other sources must be compiled again after some classes changed.

A source can be affected only through a name that it spells out: an inlined constant, an overload
that now fits better, a class that now hides another. Where Java uses a member without naming it,
everything is compiled.
"""

import re
from dataclasses import dataclass, field

from finerts.facts import classes as flags
from finerts.facts.classes import ClassSummary, Member, is_method, simple_name

_USED_UNNAMED = {"iterator", "close"}
_MEMBERS_USED_UNNAMED = flags.INTERFACE | flags.ANNOTATION


@dataclass
class ApiChange:
    names: set[str] = field(default_factory=set)
    supertypes: set[str] = field(default_factory=set)
    """Classes whose subclasses may need other bridge methods, or no longer compile."""
    everything: bool = False

    def add(self, other: "ApiChange") -> None:
        self.names |= other.names
        self.supertypes |= other.supertypes
        self.everything |= other.everything


def api_change(old: dict[str, ClassSummary], new: dict[str, ClassSummary]) -> ApiChange:
    change = ApiChange()
    for name in old.keys() | new.keys():
        before, after = old.get(name), new.get(name)
        if any(each and not each.readable for each in (before, after)):
            change.everything = True
        elif all(each is None or each.made_in is not None for each in (before, after)):
            continue  # Local and anonymous classes cannot be named from outside.
        elif before is None:
            change.names.add(_simple(name))
        elif after is None or before.header != after.header:
            change.everything = True
        else:
            _compare(before, after, change)
    change.everything |= not change.names.isdisjoint(_USED_UNNAMED)
    return change


def _compare(before: ClassSummary, after: ClassSummary, change: ApiChange) -> None:
    for key in before.members.keys() | after.members.keys():
        versions = [each.members.get(key) for each in (before, after)]
        if len({_visible(key, member) for member in versions}) == 1:
            continue
        access = 0
        for member in filter(None, versions):
            access |= member.access
        change.names.add(_simple(after.name) if key.startswith("<init>") else simple_name(key))
        if is_method(key):
            change.supertypes.add(after.name)
            # A lambda implements an interface's method, and an annotation fills it, unnamed.
            change.everything |= bool(
                after.access & _MEMBERS_USED_UNNAMED and access & flags.ABSTRACT
            )
        else:
            change.everything |= bool(access & flags.ENUM)  # A switch may stop being exhaustive.


def _visible(key: str, member: Member | None) -> tuple[str, ...] | None:
    if member is None or member.access & flags.SYNTHETIC or key.startswith("<clinit>"):
        return None
    if is_method(key):
        return None if member.access & flags.PRIVATE else (member.declaration,)
    return member.declaration, member.body


def _simple(class_name: str) -> str:
    return re.split(r"[.$]", class_name)[-1]
