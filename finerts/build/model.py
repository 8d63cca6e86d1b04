"""What a run through the build tool showed of a project."""

from dataclasses import dataclass, field

from finerts.facts.task import TestTask


@dataclass
class CompileStep:
    module: str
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
    reads_anything: bool = False
    """Whether it may run code of its own, which any change can affect."""


@dataclass
class ResourceCopy:
    folder: str
    output: str
    includes: list[str]
    excludes: list[str]
    filtered: bool


@dataclass
class BuildModel:
    jdk: str = ""
    build_folders: list[str] = field(default_factory=list)
    compiles: list[CompileStep] = field(default_factory=list)
    resources: list[ResourceCopy] = field(default_factory=list)
    tasks: list[TestTask] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    """Files whose change can alter the build itself: build files, settings, libraries."""
    probes: list[str] = field(default_factory=list)
    """Files whose coming or going can."""
    variables: list[str] = field(default_factory=list)
    """Environment variables that can."""
    checkers: list[str] = field(default_factory=list)
    """Plugins that a direct run leaves out."""
    generators: list[str] = field(default_factory=list)
    needs_build: str = ""
    """Why any change at all must go through the build tool, if so."""
    has_snapshots: bool = False
    is_complete: bool = False
    """Whether it holds every step, and the build has no purpose but to test."""


@dataclass(frozen=True)
class BuildResult:
    succeeded: bool
    errors: str
    """What the build tool said went wrong."""
    model: BuildModel
