"""Adds what became of one task's tests to the result of the run."""

from finerts.engine.outlook import Unaffected
from finerts.engine.task_run import TaskRun
from finerts.facts.recording import FAILED, PASSED
from finerts.facts.records import Reason
from finerts.facts.results import Ran, RunResult
from finerts.selection.select import NEW


def tally(result: RunResult, run: TaskRun, failed: bool) -> None:
    unaffected = run.quiet if run.quiet and not run.started_ns else _add_ran(result, run, failed)
    result.unaffected += unaffected.tests
    result.saved_micros += unaffected.micros
    result.changed |= run.changed_classes if run.has_run_before else {}
    if any("jacoco" in option for option in run.task.jvm_options):
        result.is_coverage_partial |= bool(unaffected.tests or result.elsewhere)


def _add_ran(result: RunResult, run: TaskRun, failed: bool) -> Unaffected:
    selection, task, recordings = run.selection, run.task, run.recordings()
    # Only a build that retries can succeed with a failure that it does not ignore.
    retried = task.retries and not failed and not task.ignores_failures
    outcomes: dict[str, str] = {}
    for recording in recordings:
        found = recording.outcomes | dict.fromkeys(recording.unfinished(), FAILED)
        outcomes |= {test: s for test, s in found.items() if outcomes.get(test) != FAILED}
        result.failures += [c for c in recording.cases if c.status == FAILED and not retried]
    anyway = [
        Reason("all", "`--audit` was given" if result.audit else "its runner cannot leave it out")
    ]
    for test, status in sorted(outcomes.items()):
        reasons = anyway if test in selection.unaffected else selection.selected.get(test, [NEW])
        result.ran.append(
            Ran(task.key, test, PASSED if retried and status == FAILED else status, reasons)
        )
    result.elsewhere += len(selection.elsewhere - outcomes.keys())
    if result.audit:
        left_out = selection.unaffected & outcomes.keys()
        result.audit.missed += sorted(t for t in left_out if outcomes[t] == FAILED and not retried)
        result.audit.would_leave_out += len(left_out)
        scopes = (scope for each in recordings for scope in each.scopes.values())
        result.audit.would_save += sum(s.micros for s in scopes if s.name in left_out) / 1e6
    existing = {test for each in recordings for test in each.roots}
    existing.update(*selection.settled.values())
    return Unaffected.of((selection.unaffected & existing) - outcomes.keys(), run.history)
