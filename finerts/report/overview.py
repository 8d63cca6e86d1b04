"""`finerts report` as one page, as Markdown and as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

from finerts.facts.results import Overview
from finerts.report.pages import Table, markdown_table, markdown_text
from finerts.report.words import count

_MOST_ROWS, _MOST_FAILURES, _MOST_CHARACTERS = 25, 10, 2000
"""GitHub takes a summary of at most 1 MiB."""


def headline(overview: Overview) -> str:
    run = overview.latest
    if overview.build_errors and not run.ran:
        return "The build failed"
    if not run.ran:
        return f"No tests affected, of {run.total:,}"
    failed = f", and {run.failed:,} failed" if run.failed else ""
    return f"Ran {run.ran:,} of {count(run.total, 'test')} in {run.seconds:.1f}s{failed}"


def _saving(overview: Overview) -> str:
    saved = sum(run.saved_seconds for run in overview.runs)
    return (
        f"The tests that were left out last took {overview.latest.saved_seconds:,.1f}s."
        f" Over {count(len(overview.runs), 'run')}, that comes to {saved:,.1f}s saved."
    )


def _reasons(overview: Overview) -> list[tuple[str, int]]:
    return Counter(reason for test in overview.tests for reason in test.reasons).most_common()


def overview_document(overview: Overview) -> dict[str, object]:
    return {
        "run": overview.latest._asdict(),
        "runs": [run._asdict() for run in overview.runs],
        "build_errors": overview.build_errors or None,
        "failures": [{"test": test, "trace": trace} for test, trace in overview.failures],
        "changes": [{"member": member, "change": how} for member, how in overview.changes],
        "tests": [test._asdict() for test in overview.tests],
        "costs": [cost._asdict() for cost in overview.costs],
    }


def overview_page(overview: Overview) -> str:
    reasons = _reasons(overview)
    place = {text: number for number, (text, _) in enumerate(reasons)}
    order = {"failed": 0, "failed before": 1, "passed": 2, "skipped": 3}
    tests = sorted(overview.tests, key=lambda test: order.get(test.status, len(order)))
    data = {
        "headline": headline(overview),
        "saving": _saving(overview),
        "bad": bool(overview.latest.failed or overview.build_errors),
        "failures": [("The build", overview.build_errors)] * bool(overview.build_errors)
        + overview.failures,
        "runs": [run._asdict() for run in overview.runs],
        "changes": overview.changes,
        "reasons": reasons,
        "tests": [(*test[:4], [place[text] for text in test.reasons]) for test in tests],
        "costs": overview.costs,
    }
    # With no `<`, nothing in the data can end the script element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return files(__package__).joinpath("overview.html").read_text("utf-8").replace("{{data}}", text)


def overview_markdown(overview: Overview) -> str:
    parts = [f"## finerts: {headline(overview)}", _saving(overview)]
    failures = [("The build", overview.build_errors)] * bool(
        overview.build_errors
    ) + overview.failures
    for test, trace in failures[:_MOST_FAILURES]:
        lines = "\n".join(f"    {line}" for line in trace[:_MOST_CHARACTERS].splitlines())
        parts += [f"**Failed:** {markdown_text(test)}", lines]
    ran = [(t.test, t.status, t.reasons[0]) for t in overview.tests if t.reasons]
    parts += _table("What changed", ("Member", "Change"), overview.changes)
    parts += _table("Why tests ran", ("Reason", "Tests"), _reasons(overview))
    parts += _table("Tests that ran", ("Test", "Result", "Why"), sorted(ran, key=lambda t: t[1]))
    parts += _table("Costliest to change", ("Member", "Tests", "Seconds"), overview.costs[:10])
    return "\n\n".join(parts) + "\n"


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    more = [f"And {len(rows) - _MOST_ROWS:,} more."] * (len(rows) > _MOST_ROWS)
    return [f"### {title}", markdown_table(Table(heads, rows[:_MOST_ROWS])), *more] if rows else []
