"""What a client names in a library, and a newer version no longer lets it link to."""

from collections.abc import Iterable, Iterator

from finerts.facts import classes as flags
from finerts.facts.classes import ClassSummary, Member, is_method
from finerts.facts.ecosystem import BrokenLink
from finerts.facts.names import readable
from finerts.facts.references import Reference
from finerts.selection.program import Program


def broken_links(old: Program, new: Program, users: Iterable[str]) -> list[BrokenLink]:
    """Each program has the client's classes too. `users` are those that name the library."""
    found: dict[tuple[str, str], str] = {}
    for summary in filter(None, map(old.summary, users)):
        for member, problem in _of_hierarchy(old, new, summary):
            found.setdefault((member, problem), summary.name)
        for key in summary.members:
            for reference in old.references(summary.name, key):
                if link := why_unlinked(old, new, reference):
                    found.setdefault(link, f"{summary.name}#{key}")
    return sorted(
        BrokenLink(readable("method", member), problem, readable("method", user))
        for (member, problem), user in found.items()
    )


def why_unlinked(old: Program, new: Program, reference: Reference) -> tuple[str, str] | None:
    """The class or member at fault, and what became of it."""
    how, owner, key = reference
    before, after = old.summary(owner), new.summary(owner)
    if not before or not before.readable or (after and not after.readable):
        return None
    if not after:
        return None if new.classes.outside_class(owner) else (owner, "was removed")
    if before.access & ~after.access & flags.PUBLIC:
        return owner, "is no longer public"
    if not key or how == "LAMBDA" or not (was := resolved(old, owner, key)):
        return None
    name, now = f"{was[0].name}#{key}", resolved(new, owner, key)
    if (before.access ^ after.access) & flags.INTERFACE and is_method(key):
        return owner, "changed between class and interface"
    if not now:
        return None if _is_inherited_from_outside(new, owner, key) else (name, "was removed")
    if _openness(now[1]) < _openness(was[1]):
        return name, "is less visible"
    if (now[1].access ^ was[1].access) & flags.STATIC:
        return name, "changed between static and not"
    if not is_method(key) and now[1].types != was[1].types:
        return name, "has another type"
    if how.startswith("PUT") and now[1].access & ~was[1].access & flags.FINAL:
        return name, "is now final"
    return None


def resolved(program: Program, owner: str, key: str) -> tuple[ClassSummary, Member] | None:
    declarers = program.declarers(owner, key)
    if not declarers or (key.startswith("<init>") and declarers[0].name != owner):
        return None
    return declarers[0], declarers[0].members[key]


def _is_inherited_from_outside(program: Program, owner: str, key: str) -> bool:
    inherited = map(program.outside_methods, program.outside_supertypes(owner))
    return key[0] != "<" and any(each is None or key in each for each in inherited)


def _openness(member: Member) -> int:
    return 2 if member.access & flags.PUBLIC else 1 if member.access & flags.PROTECTED else 0


def _of_hierarchy(old: Program, new: Program, own: ClassSummary) -> Iterator[tuple[str, str]]:
    for name in own.supertypes:
        if problem := why_unlinked(old, new, Reference("TYPE", name)):
            yield problem
        elif (before := old.summary(name)) and (after := new.summary(name)) and after.readable:
            if after.access & ~before.access & flags.FINAL:
                yield name, "is now final"
            if (after.access ^ before.access) & flags.INTERFACE:
                yield name, "changed between class and interface"
    for above in new.lineage(own.name)[1:]:
        for key, member in above.members.items():
            was = old.member(above.name, key)
            gained = member.access & ~(was.access if was else 0)
            if not is_method(key) or key[0] == "<" or member.access & flags.STATIC:
                continue
            if gained & flags.FINAL and _openness(member) and key in own.members:
                yield f"{above.name}#{key}", "is now final"
            if gained & flags.ABSTRACT and _lacks(new, own, key) and not _lacks(old, own, key):
                yield f"{above.name}#{key}", "must now be implemented"


def _lacks(program: Program, own: ClassSummary, key: str) -> bool:
    declared = [each.members[key] for each in program.declarers(own.name, key)]
    return (
        not own.access & flags.ABSTRACT
        and bool(declared)
        and all(member.access & flags.ABSTRACT for member in declared)
        and not _is_inherited_from_outside(program, own.name, key)
    )
