"""A test task: an execution of Surefire or Failsafe, or a Gradle task, in terms that none owns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

LAUNCH_PROPERTIES = (
    *("java.", "javax.", "jdk.", "sun.", "com.sun.", "os.", "user.", "file.", "line.", "path."),
    *("native.", "stdout.", "stderr.", "junit.", "http.", "https."),
)
"""Prefixes of the properties that the JDK or the test runner reads once, for all tests."""


@dataclass
class TestTask:
    __test__ = False

    key: str
    """The same in every checkout: the module's folder, the plugin and the execution."""
    folder: str
    test_folders: list[str]
    """Where the runner looks for test classes."""
    class_path: list[str]
    project_roots: list[str]
    """The entries of the class path that hold this project's code."""
    jdk: str
    repository: str
    reports: str
    jvm_options: list[str]
    properties: dict[str, str]
    environment: dict[str, str | None]
    """Changes to the environment; None removes a variable."""
    launch: dict[str, str]
    """The runner's settings that can change an outcome."""
    filter: dict[str, str]
    """The runner's settings that decide which tests there are."""
    includes: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    """Classes in `test_folders` that the runner is not shown."""
    runner_folders: list[str] = field(default_factory=list)
    """Where the build tool keeps the code that it adds to the test JVM."""
    working_folder: str = ""
    parameters: str = ""
    """The JUnit Platform's configuration, as the text of a properties file."""
    retries: bool = False
    ignores_failures: bool = False
    may_stop_early: bool = False
    """Whether a failure can keep later tests from running."""
    writes_reports: bool = True
    why_all: str = ""
    """Why every test must run, if so."""
    is_indivisible: bool = False
    """Whether they must also all run in this build, and not be shared among shards."""
    needs_build: str = ""
    """Why only the build tool can launch it, if so."""
    framework: str = ""
    """What ran its tests, and `runner_path` the jars that the build added. Known after a run."""
    runner_path: list[str] = field(default_factory=list)
    module_options: list[str] = field(default_factory=list)
    """How the build put the tests on the module path. `runner_path` is then the class path."""

    probed: list[str] = field(default_factory=list)
    """Those of `project_roots` that are libraries, whose members are to be told apart."""

    def probe(self, is_wanted: Callable[[str], bool]) -> None:
        """Makes the wanted libraries, and no others, count among the project's code."""
        own = [root for root in self.project_roots if root not in self.probed]
        self.probed = [path for path in self.class_path if path not in own and is_wanted(path)]
        roots = [path for path in self.class_path if path in own or path in self.probed]
        self.project_roots = [*dict.fromkeys(roots + own)]

    def environment_over(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """The environment of its JVM."""
        merged = {**inherited, **self.environment}
        return {name: value for name, value in merged.items() if value is not None}
