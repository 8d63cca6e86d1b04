"""Starts a task's test JVM as the build tool would."""

import os

from finerts.build.patterns import matcher
from finerts.build.planning import Plan, Planner, add_to_plan
from finerts.build.process import Child, Command, Exited
from finerts.facts.task import TestTask

_MAIN = "io.finerts.agent.frameworks.Direct"


def why_not_launchable(task: TestTask) -> str:
    if task.needs_build:
        return task.needs_build
    if not task.framework:
        return "the build has not yet shown how it starts the tests"
    if task.framework not in ("Platform", "JUnit4"):
        return f"the tests run on {task.framework}"
    if task.framework != "Platform" and task.filter.keys() & {"groups", "excludedGroups"}:
        return "Surefire's setting `groups` is in use"
    return ""


def classes_to_run(task: TestTask, candidates: list[str]) -> list[str]:
    included = matcher(task.includes, task.excludes)
    names = [name for name in candidates if included(name.replace(".", "/"))]
    order = task.launch.get("runOrder", "filesystem")
    return names if order == "filesystem" else sorted(names, reverse=order.startswith("reverse"))


def launch(task: TestTask, plan: Plan, planner: Planner) -> Exited:
    classes = classes_to_run(task, plan.to_search)
    if not classes:
        return Exited(0, "")
    class_path = os.pathsep.join(task.class_path + task.runner_path)
    properties = task.properties | {"surefire.test.class.path": class_path}
    add_to_plan(
        plan.folder,
        {
            "framework": [task.framework],
            "run": classes,
            "property": [f"{name}={value}" for name, value in properties.items()],
            "assertions": [] if task.launch.get("enableAssertions") == "false" else ["on"],
            "parameters": [task.parameters],
            "tag": _tags(task.filter.get("groups", "")),
            "excluded-tag": _tags(task.filter.get("excludedGroups", "")),
        },
    )
    java = os.path.join(task.jdk, "bin", "java")
    # In the environment, because a long class path does not fit on a command line.
    command = Command(
        [java, *task.jvm_options, plan.agent_option, _MAIN],
        task.working_folder,
        task.environment_over(os.environ) | {"CLASSPATH": class_path},
    )
    os.makedirs(task.working_folder, exist_ok=True)
    return Child(command).follow(lambda: "", planner.echo, planner.tick)


def _tags(expressions: str) -> list[str]:
    return [tag.strip() for tag in expressions.split(",") if tag.strip()]
