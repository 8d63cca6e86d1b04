"""A test JVM that is started ahead of need, for the task that is likeliest to want one."""

from finerts.build.direct.launch import TestJvm, can_stand_by
from finerts.build.direct.profile import Profile
from finerts.build.planning import write_plan
from finerts.engine.project import Project
from finerts.facts.task import TestTask


class Standby:
    def __init__(self) -> None:
        self._jvm: TestJvm | None = None
        self._inputs: dict[str, str] = {}
        self.outputs: set[str] = set()
        """The output folders that the last edit changed."""

    def start(self, project: Project, profile: Profile, after: TestTask | None = None) -> None:
        """For the first task, or the next, that has tests and sees one of `outputs`."""
        tasks, outputs = profile.model.tasks, self.outputs
        for task in tasks[tasks.index(after) + 1 if after else 0 :]:
            if not task.framework or (outputs and outputs.isdisjoint(task.project_roots)):
                continue
            if self._fits(profile, task):
                return
            self.discard()
            if can_stand_by(task, classes := project.class_path(task).class_names()):
                folder = project.new_folder()
                write_plan(folder, task, classes, ())
                preload = project.cache.get(f"preload {task.key}") or []
                self._jvm = TestJvm(task, folder, preload, brief=True)
                self._inputs = profile.inputs
            return

    def _fits(self, profile: Profile, task: TestTask) -> bool:
        return bool(self._jvm and self._jvm.is_ready_for(task) and self._inputs == profile.inputs)

    def take(self, profile: Profile, task: TestTask) -> TestJvm | None:
        if not self._fits(profile, task):
            return None
        jvm, self._jvm = self._jvm, None
        return jvm

    def discard(self) -> None:
        if self._jvm:
            self._jvm.discard()
            self._jvm = None
