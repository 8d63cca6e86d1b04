"""What a test outside the library can name in it."""

from collections import defaultdict
from functools import cache, cached_property

from finerts.facts import classes as flags
from finerts.facts.classes import is_method, package_of, simple_name
from finerts.facts.usage import OBJECT, Member, Pattern, class_in, descriptor_of, types_in
from finerts.selection.linking import resolved
from finerts.selection.program import Program

_VARARGS = 0x80
_JDK = ("java.", "javax.", "org.w3c.", "org.xml.")


class Api:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.is_nameable = cache(self._is_nameable)
        self.supertypes = cache(self._supertypes)
        self.is_overloaded = cache(self._is_overloaded)
        self.sole_method = cache(self._sole_method)
        self.can_call = cache(self._can_call)

    def has(self, descriptor: str) -> bool:
        return bool(self.program.classes.content_of(class_in(descriptor)))

    def _is_nameable(self, descriptor: str) -> bool:
        if not (name := class_in(descriptor.lstrip("["))):
            return True
        if summary := self.program.summary(name):
            around = not summary.outer or self.is_nameable(descriptor_of(summary.outer))
            return bool(summary.access & flags.PUBLIC) and summary.made_in is None and around
        return name.startswith(_JDK) or bool(self.program.classes.libraries_with(package_of(name)))

    def _supertypes(self, descriptor: str) -> frozenset[str]:
        name = class_in(descriptor)
        summary = self.program.summary(name)
        outside = self.program.classes.outside_class(name) if name and not summary else None
        above = summary.supertypes if summary else outside[0] if outside else ()
        found = (each for name in above for each in self.supertypes(descriptor_of(name)))
        return frozenset({descriptor, OBJECT, *found})

    def _can_call(self, member: Member) -> bool:
        types = (descriptor_of(member.owner), *member.inputs)
        found = resolved(self.program, member.owner, member.key)
        if not all(map(self.is_nameable, types)) or "$" in member.name:
            return False
        if not found:
            inherited = map(
                self.program.outside_methods, self.program.outside_supertypes(member.owner)
            )
            is_outside = not self.has(types[0]) and member.owner.startswith(_JDK)
            return is_outside or (
                member.how == "call" and any(member.key in (each or ()) for each in inherited)
            )
        summary, declared = found
        is_inner = "this$0" in summary.members or summary.access & flags.ABSTRACT
        return bool(declared.access & flags.PUBLIC) and not (member.how == "new" and is_inner)

    def takes_varargs(self, member: Member) -> bool:
        found = resolved(self.program, member.owner, member.key)
        return bool(found and found[1].access & _VARARGS) or member.name == "asList"

    def _is_overloaded(self, member: Member) -> bool:
        if not (lineage := self.program.lineage(member.owner)):
            return True
        keys = {
            key.partition(")")[0]
            for each in lineage[: 1 if member.how == "new" else None]
            for key, declared in each.members.items()
            if key.startswith(f"{member.name}(")
            and (
                declared.access & _VARARGS
                or len(types_in(key[len(member.name) :])) == len(types_in(member.descriptor))
            )
        }
        return len(keys) > 1

    def _sole_method(self, descriptor: str) -> tuple[str, ...]:
        """The parameters and result of an interface that a lambda can implement."""
        lineage = self.program.lineage(class_in(descriptor))
        if (
            not lineage
            or not lineage[0].access & flags.INTERFACE
            or lineage[0].access & flags.ANNOTATION
        ):
            return ()
        if set(self.program.outside_supertypes(lineage[0].name)) - {
            "java.lang.Object",
            "java.io.Serializable",
            "java.util.function.Function",
            "java.util.function.Predicate",
            "java.util.function.Supplier",
        }:
            return ()
        members = (each for summary in lineage for each in summary.members.items())
        keys = {key for key, member in members if member.access & flags.ABSTRACT}
        keys.discard("equals(Ljava/lang/Object;)Z")
        return types_in("(" + keys.pop().partition("(")[2]) if len(keys) == 1 else ()

    @cached_property
    def makers(self) -> dict[str, list[Member]]:
        """For each type, its constants, constructors and factories, the simplest first."""
        found = defaultdict(list)
        for summary in filter(
            None, map(self.program.summary, sorted(self.program.classes.class_names()))
        ):
            for key, declared in summary.members.items() if summary.access & flags.PUBLIC else ():
                name = simple_name(key)
                if not declared.access & flags.PUBLIC or not (
                    declared.access & flags.STATIC or name == "<init>"
                ):
                    continue
                if is_method(key):
                    member = Member(
                        "new" if name == "<init>" else "static",
                        summary.name,
                        name,
                        key[len(name) :],
                    )
                elif declared.types and declared.types[0] in (summary.name, *summary.supertypes):
                    member = Member(
                        "constant", summary.name, name, descriptor_of(declared.types[0])
                    )
                else:
                    continue
                if self.has(member.result) and name not in ("valueOf", "$values") * bool(
                    summary.access & flags.ENUM
                ):
                    for kind in self.supertypes(member.result):
                        found[kind].append(member)
        return {
            kind: sorted(
                its, key=lambda m: (sum(map(self.has, m.inputs)), m.result != kind, len(m.inputs))
            )
            for kind, its in found.items()
        }

    def why_invalid(self, pattern: Pattern) -> str | None:
        """Why no test can be written for it, if so."""
        steps = pattern.steps
        if not all(self.can_call(step.member) for step in steps):
            return "it is not public in this version"
        parts = [{n} for n in range(len(steps))]
        for n, link in ((n, link) for n, step in enumerate(steps) for link in step.links):
            for each in (joined := parts[n] | parts[n if link is None else link]):
                parts[each] = joined
        if len(parts[0]) < len(steps):
            return "its calls share no object"
        return None
