"""Gradle as a build tool: its projects' roots, and the command that builds one."""

import os

from finerts.build.model import BuildResult
from finerts.build.planning import Planner
from finerts.build.process import Command
from finerts.build.tool import launcher, names_work

SETTINGS = ("settings.gradle", "settings.gradle.kts")
_TAKE_A_VALUE = {
    *("--tests", "-x", "--exclude-task", "-p", "--project-dir", "-I", "--init-script", "-D", "-P"),
    *("-g", "--gradle-user-home", "--max-workers", "--console", "--warning-mode", "--priority"),
    *("--project-cache-dir", "--include-build", "--system-prop", "--project-prop", "-b", "-c"),
    *("--configuration-cache-problems", "--dependency-verification", "-F"),
}


class Gradle:
    name = "Gradle"
    files: tuple[str, ...] = ("build.gradle", "build.gradle.kts", *SETTINGS)
    has_direct_run = False

    def root_of(self, folder: str) -> str:
        """The nearest folder with a settings script, as Gradle itself takes it."""
        above = folder
        while not any(os.path.isfile(os.path.join(above, name)) for name in SETTINGS):
            if above == os.path.dirname(above):
                return folder
            above = os.path.dirname(above)
        return above

    def plain_command(self, root: str, arguments: list[str]) -> Command:
        program = launcher(root, self.name, "gradle", ("gradlew", "gradlew.bat"))
        task = [] if names_work(arguments, _TAKE_A_VALUE) else ["test"]
        plain = (
            [] if any(word.startswith("--console") for word in arguments) else ["--console=plain"]
        )
        return Command([*program, *plain, *task, *arguments], root, os.environ)

    def build(
        self, root: str, arguments: list[str], planner: Planner, scratch: str, size: int
    ) -> BuildResult:
        from finerts.build.gradle.session import GradleSession

        return GradleSession(root, planner, scratch).run(self.plain_command(root, arguments))
