"""The end of `finerts run`: failures in full, then one summary line."""

import re

from finerts.errors import BuildError
from finerts.facts.recording import FAILED, PASSED, SKIPPED
from finerts.facts.results import Audit, RunResult
from finerts.report.printer import Printer
from finerts.report.words import count, reasons_json, static_line

_RUNNER_FRAME = re.compile(
    r"^\s+at (?:[\w.]+(?:@[\w.]+)?/+)?(?:org\.junit\.|junit\.framework\."
    r"|org\.testng\.|io\.finerts\."
    r"|(?:worker\.)?org\.gradle\.|org\.apache\.maven\.surefire\.|(?:jdk\.internal|sun|java\.lang)\.reflect\."
    r"|java\.util\.ArrayList\.forEach).*\n?",
    re.MULTILINE,
)


def short_trace(trace: str) -> str:
    return _RUNNER_FRAME.sub("", trace).expandtabs(2)


def print_run(printer: Printer, result: RunResult) -> None:
    for case in result.failures:
        printer.say(f"\nFAILED {case.class_name}{'#' if case.name else ''}{case.name}", "red")
        trace = case.trace if printer.verbose else short_trace(case.trace)
        printer.say("\n".join(f"  {line}" for line in trace.expandtabs(2).splitlines()))
    if result.failures:
        printer.say("")
    if result.build_errors:
        hint = "" if printer.verbose else "`-v` shows all of the build's output"
        printer.error(BuildError("the build failed", result.build_errors, hint))
        if not result.ran:
            return
    if result.audit:
        _print_audit(printer, result.audit)
    if result.checkers_not_run:
        names = ", ".join(sorted(result.checkers_not_run))
        printer.note(f"Checks that only `--via-build` runs: {names}")
    print_summary(printer, result)


def print_summary(printer: Printer, result: RunResult) -> None:
    if result.since:
        printer.note(static_line(result.since))
    if result.is_coverage_partial:
        printer.note("Coverage data is partial: it lacks the tests that were left out")
    printer.say(_summary(result), "red" if result.has_failures or result.build_errors else "green")


def _summary(result: RunResult) -> str:
    seconds = f"{result.seconds['total']:.2f}s"
    if not result.total:
        return f"No tests were run by the build ({seconds})"
    if not result.ran and not result.elsewhere:
        since = f"`{result.since}`" if result.since else "the last run"
        return f"No tests affected since {since}: {result.unaffected:,} unaffected ({seconds})"
    counts = {status: result.count(status) for status in (PASSED, FAILED, SKIPPED)}
    counts |= {"unaffected": result.unaffected, "on other shards": result.elsewhere}
    parts = ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
    return f"Ran {len(result.ran):,} of {count(result.total, 'test')} in {seconds}: {parts}"


def _print_audit(printer: Printer, audit: Audit) -> None:
    printer.say(
        f"Audit: selection would have left out {count(audit.would_leave_out, 'test')},"
        f" saved {audit.would_save:.2f}s of test time,"
        f" and missed {count(len(audit.missed), 'failure')}",
        "red" if audit.missed else None,
    )
    for test in audit.missed:
        printer.say(f"  missed {test}", "red")


def run_document(result: RunResult) -> dict[str, object]:
    document: dict[str, object] = {
        "mode": result.mode,
        "why_build": result.why_build or None,
        "since": result.since,
        "tests": {
            "total": result.total,
            "selected": len(result.ran),
            **{status: result.count(status) for status in (PASSED, FAILED, SKIPPED)},
            "unaffected": result.unaffected,
            **({"other_shards": result.elsewhere} if result.elsewhere else {}),
        },
        "selected": [
            {"test": test, "task": task, "status": status, "reasons": reasons_json(reasons)}
            for task, test, status, reasons in sorted(result.ran, key=lambda ran: ran[1::-1])
        ],
        "failures": [
            {"class": case.class_name, "name": case.name, "trace": case.trace}
            for case in result.failures
        ],
        "build_errors": result.build_errors or None,
        "checks_not_run": sorted(result.checkers_not_run),
        "seconds": {phase: round(seconds, 3) for phase, seconds in sorted(result.seconds.items())},
    }
    if result.audit:
        document["audit"] = {
            "missed": result.audit.missed,
            "would_leave_out": result.audit.would_leave_out,
            "would_save_seconds": round(result.audit.would_save, 3),
        }
    return document
