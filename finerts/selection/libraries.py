"""Which libraries a test entered. They have no probes, so this follows from what its code names."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from finerts.facts.recording import Recording

_EVERY_PACKAGE = "*"


class Libraries:
    """Jars are known by the checksum of their content."""

    def __init__(
        self, recording: Recording, jars_with: Callable[[str], list[str]], named: Iterable[str]
    ) -> None:
        """`named` are the packages that any code of the run named."""
        self._jars_with = jars_with
        self._packages: dict[str, set[str]] = defaultdict(set)
        for package in recording.loaded:
            for jar in jars_with(package):
                self._packages[jar].add(package)
        self._leads_to: dict[str, set[str]] = defaultdict(set)
        for origin, targets in recording.libraries.items():
            jars = {jar for target in targets for jar in jars_with(target)}
            for jar in jars_with(origin):
                self._leads_to[jar] |= self._packages.keys() if _EVERY_PACKAGE in targets else jars
        # The test framework's own jars are in every test, but do not lead into the extensions
        # that implement their interfaces: a test names those.
        frameworks = {
            jar
            for package in recording.loaded
            if f"{package}.".startswith(("org.junit.", "junit.", "org.testng.", "org.opentest4j."))
            for jar in jars_with(package)
        }
        for jar in frameworks:
            self._leads_to[jar].clear()
        self._unnamed = frameworks | self.jars_of(recording.used) - self._reach(self.jars_of(named))

    def jars_of(self, packages: Iterable[str]) -> set[str]:
        return {jar for package in packages for jar in self._jars_with(package)}

    def _reach(self, jars: Iterable[str]) -> set[str]:
        reached, new = set(), set(jars)
        while new:
            reached |= new
            new = {other for jar in new for other in self._leads_to[jar]} - reached
        return reached

    def entered(self, named_jars: Iterable[str]) -> set[str]:
        """The loaded packages of the jars that a test names or leads to, and of those that nothing
        names, for which no test can be ruled out.
        """
        return self._packages_of(self._reach(named_jars) | self._unnamed)

    def behind_all_tests(self, named_by_jvm: Iterable[str]) -> set[str]:
        """What runs around the tests, such as a listener, and what the unnamed jars lead to."""
        return self._packages_of(self._reach({*named_by_jvm, *self._unnamed}))

    def _packages_of(self, jars: set[str]) -> set[str]:
        return {package for jar in jars for package in self._packages.get(jar, ())}
