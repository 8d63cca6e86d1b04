"""What a client's store says of one version. Unlike a project's, it has footprints of failures."""

from pyroaring import BitMap

from finerts.engine.task_run import TaskRun
from finerts.facts.names import FAILURE
from finerts.facts.records import Pass


def footprints(run: TaskRun) -> dict[str, Pass]:
    """For each test, the latest that holds, or else the latest."""
    return {
        test: next((each for each in its if not each.footprint.intersect(run.stale)), its[0])
        for test, its in run.history.passes.items()
    }


def failing(run: TaskRun) -> set[str]:
    marks = BitMap(number for number, fact in run.history.facts.items() if fact.name == FAILURE)
    marked = (test for test, each in footprints(run).items() if each.footprint.intersect(marks))
    return {*marked, *run.history.debts}
