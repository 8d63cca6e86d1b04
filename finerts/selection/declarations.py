"""What test frameworks read from a test class, as opposed to what they run."""

from finerts.facts.classes import (
    ABSTRACT,
    ANNOTATION,
    PUBLIC,
    STATIC,
    SYNTHETIC,
    ClassSummary,
    Member,
    is_method,
    simple_name,
)
from finerts.selection.program import Program

_TESTNG_TEST = "org.testng.annotations.Test"
_TESTS = {
    "org.junit.Test",
    "org.junit.experimental.theories.Theory",
    "org.junit.jupiter.api.RepeatedTest",
    "org.junit.jupiter.api.Test",
    "org.junit.jupiter.api.TestFactory",
    "org.junit.jupiter.api.TestTemplate",
    "org.junit.jupiter.params.ParameterizedTest",
    _TESTNG_TEST,
}
_DEPEND_ON_EACH_OTHER = {
    "org.junit.FixMethodOrder",
    "org.junit.jupiter.api.TestInstance",
    "org.junit.jupiter.api.TestMethodOrder",
    "org.junit.runner.OrderWith",
    "org.testng.annotations.Factory",
    "spock.lang.Shared",
    "spock.lang.Stepwise",
}
_FOR_ALL_TESTS = {
    f"org.testng.annotations.{name}"
    for when in ("Before", "After")
    for name in (f"{when}Suite", f"{when}Test", f"{when}Groups", "Listeners")
}
_RUN_WITH = "org.junit.runner.RunWith"
_KNOWN_RUNNERS = (
    "com.google.testing.junit.testparameterinjector.TestParameterInjector",
    "org.easymock.EasyMockRunner",
    "org.junit.runners.",
    "org.junit.experimental.",
    "org.junit.internal.runners.JUnit38ClassRunner",
    "org.mockito.junit.MockitoJUnitRunner",
    "org.mockito.runners.MockitoJUnitRunner",
    "org.springframework.test.context.junit4.",
)
_OF_THE_LANGUAGE = ("java.", "kotlin.", "groovy.", "scala.")
_CALLED_BY_NAME = ("suite", "setup", "cleanup", "setupSpec", "cleanupSpec", "<init>")


def with_enclosing(program: Program, name: str) -> list[ClassSummary]:
    """A test class, the classes around it, and the supertypes of each."""
    found: dict[str, ClassSummary] = {}
    while (summary := program.summary(name)) and name not in found:
        found |= {each.name: each for each in program.lineage(name)}
        name = summary.outer
    return list(found.values())


def with_meta_annotations(program: Program, names: tuple[str, ...] | list[str]) -> list[str]:
    found = list(dict.fromkeys(names))
    for name in found:
        if (summary := program.summary(name)) and summary.access & ANNOTATION:
            inner = (each for member in summary.members.values() for each in member.annotations)
            found += [each for each in (*summary.annotations, *inner) if each not in found]
    return found


def is_test(program: Program, member: Member) -> bool:
    return bool(member.annotations) and not _TESTS.isdisjoint(
        with_meta_annotations(program, member.annotations)
    )


def fixture_members(program: Program, summary: ClassSummary) -> list[Member]:
    """Whatever is annotated and is not a test: set-up, rules, mocks, injected fields."""
    return [
        member
        for key, member in summary.members.items()
        if (is_method(key) and simple_name(key) in _CALLED_BY_NAME)
        or (
            any(not name.startswith("java.lang.") for name in member.annotations)
            and not is_test(program, member)
        )
    ]


def suite_fixtures(program: Program) -> list[tuple[str, str]]:
    """The declarations by which a TestNG class reaches the tests of other classes."""
    found = []
    for summary in filter(None, map(program.summary, sorted(program.classes.test_class_names()))):
        declared = [(summary.annotations, summary.header)]
        declared += [(each.annotations, each.declaration) for each in summary.members.values()]
        found += [
            (summary.name, d) for names, d in declared if not _FOR_ALL_TESTS.isdisjoint(names)
        ]
    return found


def discovery_classes(program: Program, name: str) -> list[ClassSummary]:
    """The classes that decide which tests a top-level class holds."""
    names, found = [name], []
    for each in names:
        if summary := program.summary(each):
            found.append(summary)
            annotations = {a for member in summary.members.values() for a in member.annotations}
            annotation_types = (
                a
                for a in sorted({*annotations, *summary.annotations})
                if (other := program.summary(a)) and other.access & ANNOTATION
            )
            more = (*summary.supertypes, *sorted(summary.nested), *annotation_types)
            names += [other for other in dict.fromkeys(more) if other not in names]
    return found


def runs_together(program: Program, name: str) -> bool:
    """Whether the tests of a class may depend on each other."""
    for summary in with_enclosing(program, name):
        annotations = [a for member in summary.members.values() for a in member.annotations]
        if not _DEPEND_ON_EACH_OTHER.isdisjoint(
            with_meta_annotations(program, [*summary.annotations, *annotations])
        ) or any(_arranges_tests(program, summary.name, key) for key in summary.members):
            return True
    return False


def _arranges_tests(program: Program, name: str, key: str, seen: tuple[str, ...] = ()) -> bool:
    """A `suite()` that only gathers classes and other suites gives its tests no order of its own.

    public static Test suite() { return new TestSuite(CartTest.class); }
    """
    references = program.references(name, key) if key.startswith("suite()") else ()
    calls = (each for each in references if each.how.startswith("INVOKE"))
    for _, owner, called in calls:
        if called.startswith("suite()") and owner not in seen:
            if not program.member(owner, called) or _arranges_tests(
                program, owner, called, (*seen, name)
            ):
                return True
        elif owner != "junit.framework.TestSuite" or called.startswith("createTest"):
            return True
    return False


def unknown_runner(program: Program, name: str) -> str:
    for summary in program.lineage(name):
        if _RUN_WITH in summary.annotations:
            runner = (*summary.annotations, "a runner")[summary.annotations.index(_RUN_WITH) + 1]
            return "" if runner.startswith(_KNOWN_RUNNERS) else runner
    return ""


def declared_tests(program: Program, name: str) -> list[str]:
    """The tests that a class seems to hold. Only a run tells for certain."""
    summary = program.summary(name)
    if not summary:
        return []
    junit3 = "junit.framework.TestCase" in program.outside_supertypes(name)
    methods = {
        simple_name(key)
        for each in program.lineage(name)
        for key, member in each.members.items()
        if is_test(program, member)
        or (junit3 and key.startswith("test") and key.endswith("()V"))
        or (_is_plain_and_public(key, member) and _makes_all_tests(program, each.name))
    }
    own = [] if summary.access & ABSTRACT else [f"{name}#{method}" for method in sorted(methods)]
    nested = (
        each
        for each in summary.nested
        if (inner := program.summary(each)) and "org.junit.jupiter.api.Nested" in inner.annotations
    )
    return own + [test for each in nested for test in declared_tests(program, each)]


def _is_plain_and_public(key: str, member: Member) -> bool:
    return (
        member.access & (PUBLIC | STATIC | SYNTHETIC) == PUBLIC
        and key.endswith(")V")
        and key[0] != "<"
        and not any(name.startswith("org.testng.") for name in member.annotations)
    )


def _makes_all_tests(program: Program, name: str) -> bool:
    """On a class or above it, TestNG's `@Test` stands for one on each of its public methods."""
    return any(_TESTNG_TEST in each.annotations for each in program.lineage(name))


def may_hold_tests(program: Program, name: str) -> bool:
    """Whether some runner may find tests in it: it is a suite, or a library has a hold on it."""
    summary = program.summary(name)
    if not summary or summary.access & ABSTRACT:
        return False
    names = [*program.outside_supertypes(name)]
    for each in program.lineage(name):
        if any(key.startswith("suite()") for key in each.members):
            return True
        names += [*each.annotations, *(a for m in each.members.values() for a in m.annotations)]
    return any(not each.startswith(_OF_THE_LANGUAGE) for each in names)
