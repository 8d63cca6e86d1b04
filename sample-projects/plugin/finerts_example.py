"""A plugin with a rule, a reporter, a technique, a build tool and a filter of patterns."""

import sys

from finerts.build.maven.command import Maven
from finerts.hooks import Technique, hookimpl


@hookimpl
def finerts_always_run(test):
    return "it checks the clock" if "expires" in test.lower() else None


@hookimpl
def finerts_report(run):
    print(f"{run['tests']['unaffected']} tests were spared", file=sys.stderr)


def same_package(view):
    changed = {name.rpartition(".")[0] for name in view.differences.classes}
    tests = (name for name in view.test_classes if name.rpartition(".")[0] in changed)
    return dict.fromkeys(tests, "a class in its package changed")


@hookimpl
def finerts_technique():
    return Technique("package", same_package)


class OfflineMaven(Maven):
    name = "Offline"

    def build(self, root, arguments, planner, scratch, size):
        return super().build(root, ["--offline", *arguments], planner, scratch, size)


@hookimpl
def finerts_build_tool():
    return OfflineMaven()


@hookimpl
def finerts_usage_filter(pattern):
    is_internal = any(".internal." in step.member.owner for step in pattern.steps)
    return "it calls an internal package" if is_internal else None
