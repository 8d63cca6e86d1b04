"""What a run through the build tool showed of a project."""

from dataclasses import dataclass, field

from finerts.facts.task import TestTask


@dataclass
class CompileStep:
    working_folder: str
    roots: list[str]
    includes: list[str]
    excludes: list[str]
    output: str
    class_path: list[str]
    options: list[str]
    status_folder: str
    """Where the build tool lists the files that this step read and made."""
    needs_build: str = ""
    """Why only the build tool can run it, if so."""
    generated: str = ""
    """Where annotation processors put the sources that they make."""
    only_stale: bool = False
    """Whether the build compiles only the sources that are newer than their classes."""
    taken: list[list[list[str]]] = field(default_factory=list)
    """The roots, includes and excludes of earlier steps, whose sources this one leaves alone."""
    processor_path: list[str] = field(default_factory=list)
    module_name: str = ""
    """The Java module that it compiles or patches, and `patch` the rest of that module."""
    module_path: list[str] = field(default_factory=list)
    patch: list[str] = field(default_factory=list)


@dataclass
class ResourceCopy:
    folder: str
    output: str
    includes: list[str]
    excludes: list[str]
    filtered: bool
    marks: list[str] = field(default_factory=lambda: [""])
    """Filtering leaves an ASCII file as it is unless it has one of these."""


@dataclass
class BuildModel:
    jdk: str = ""
    build_folders: list[str] = field(default_factory=list)
    compiles: list[CompileStep] = field(default_factory=list)
    resources: list[ResourceCopy] = field(default_factory=list)
    tasks: list[TestTask] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    """Files whose change can alter the build itself: build files, settings, libraries."""
    named: list[str] = field(default_factory=list)
    """Paths outside the project in the settings of plugins, which those plugins may read."""
    probes: list[str] = field(default_factory=list)
    """Files whose coming or going can alter the build."""
    variables: list[str] = field(default_factory=list)
    """Environment variables that can."""
    checkers: list[str] = field(default_factory=list)
    """Plugins that a direct run leaves out."""
    generators: dict[str, list[str]] = field(default_factory=dict)
    """What makes files from other files, with patterns for those if they are known."""
    needs_build: str = ""
    """Why any change at all must go through the build tool, if so."""
    other_compiler: str = ""
    """The plugin for another language, if any. Only the build tool can then compile."""
    has_open_versions: bool = False
    """Whether it names a snapshot or a range, which Maven looks up again each day."""
    is_complete: bool = False
    """Whether it holds every step, and the build has no purpose but to test."""


@dataclass(frozen=True)
class BuildResult:
    succeeded: bool
    errors: str
    """What the build tool said went wrong."""
    model: BuildModel
