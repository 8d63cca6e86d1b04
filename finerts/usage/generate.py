"""`usage generate`: from patterns to JUnit 5 tests that pass."""

from collections.abc import Iterable

from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop
from finerts.facts.usage import Case, Pattern, UsageTest
from finerts.usage.api import Api
from finerts.usage.folder import Folder
from finerts.usage.sources import PACKAGE, by_class
from finerts.usage.stages import stages
from finerts.usage.testing import generation, junit
from finerts.usage.testing.changes import Code
from finerts.usage.testing.inputs import Inputs
from finerts.usage.testing.mutation import Constants
from finerts.usage.testing.worker import Worker, getters_in


def cases_for(
    pattern: Pattern, inputs: Inputs, constants: Constants, count: int
) -> Iterable[tuple[Case, str]]:
    found = stages().finerts_usage_cases(
        pattern=pattern, inputs=inputs, constants=constants, count=count
    )
    return (each for its in found for each in its)


def generated(
    patterns: list[Pattern], version: Version, folder: Folder, workshop: Workshop
) -> list[UsageTest]:
    code = Code(workshop, version)
    api = Api(code.program)
    patterns = [each for each in patterns if not api.why_invalid(each)]
    inputs = Inputs(api, patterns)
    tests = generation.generate(
        list(filter(inputs.can_receive, patterns)),
        lambda each: cases_for(each, inputs, code.constants_of(each), generation.CANDIDATES),
        Worker(version, getters_in(patterns), workshop.jdk, must_isolate=False),
    )

    def write(name: str, its: list[UsageTest]) -> tuple[str, list[str]]:
        written: tuple[str, list[str]] = stages().finerts_usage_tests(name=name, tests=its, api=api)
        return written

    classes = junit.passing(by_class(tests), write, version, workshop)
    folder.replace_tests(f"tests/{PACKAGE}", {n: write(n, its)[0] for n, its in classes.items()})
    folder.save_cases(tests := [each for its in classes.values() for each in its])
    return tests
