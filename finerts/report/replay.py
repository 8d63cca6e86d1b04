"""A replay as a table, as JSON, and as a page with a chart."""

from dataclasses import asdict
from html import escape
from itertools import accumulate

from finerts.facts.replay import FINERTS, Step, totals
from finerts.report.pages import Table, html_page, html_table, text_table
from finerts.report.words import count

_COLOURS = ["#0a7d4f", "#b3441e", "#2b5fb0", "#8046a8", "#7a6a00"]
_WIDTH, _HEIGHT, _MARGIN = 720, 300, 44


def step_line(number: int, of: int, step: Step) -> str:
    parts = (
        f"{name} {each.seconds:.1f}s, {count(each.tests, 'test')}"
        + (f", status {each.status}" if each.status else "")
        for name, each in step.measured.items()
    )
    return f"[{number}/{of}] {step.commit[:10]}: {'; '.join(parts)}"


def _totals(steps: list[Step]) -> Table:
    summed = totals(steps)
    rows = [
        [name, f"{seconds:,.1f}", tests, f"{seconds / summed[FINERTS][0]:.2f}"]
        for name, (seconds, tests) in summed.items()
    ]
    return Table(["Command", "Seconds", "Tests", "Time / finerts"], rows)


def replay_table(steps: list[Step]) -> str:
    return text_table(_totals(steps))


def replay_document(steps: list[Step]) -> dict[str, object]:
    return {
        "totals": {
            name: {"seconds": round(seconds, 3), "tests": tests}
            for name, (seconds, tests) in totals(steps).items()
        },
        "commits": [asdict(step) for step in steps],
    }


def replay_page(steps: list[Step]) -> str:
    names = list(steps[0].measured)
    heads = ["Commit", *(f"{name}: seconds (tests)" for name in names), "Missed"]
    rows = [
        [
            f"{step.commit[:10]} {step.subject[:60]}",
            *(f"{each.seconds:.1f} ({each.tests:,})" for each in step.measured.values()),
            ", ".join(step.missed),
        ]
        for step in steps
    ]
    return html_page(
        f"Replay of {count(len(steps) - 1, 'commit')}",
        "<p>Seconds so far, after each commit. The first commit, where the tools record,"
        f" is left out of the chart and the totals.</p>{_chart(steps)}"
        f"{html_table(_totals(steps))}{html_table(Table(heads, rows))}",
    )


def _chart(steps: list[Step]) -> str:
    most, commits = max(seconds for seconds, _ in totals(steps).values()), len(steps) - 1
    right, bottom = _MARGIN + _WIDTH, 10 + _HEIGHT
    parts = [
        f'<path d="M{_MARGIN} 10V{bottom}H{right}" fill="none" stroke="#999"/>',
        f'<text x="{_MARGIN - 6}" y="16" text-anchor="end">{most:,.0f} s</text>',
        f'<text x="{_MARGIN - 6}" y="{bottom}" text-anchor="end">0</text>',
        f'<text x="{right}" y="{bottom + 18}" text-anchor="end">{count(commits, "commit")}</text>',
    ]
    for place, name in enumerate(steps[0].measured):
        colour = _COLOURS[place % len(_COLOURS)]
        sums = accumulate((step.measured[name].seconds for step in steps[1:]), initial=0.0)
        points = " ".join(
            f"{_MARGIN + _WIDTH * n / commits:.1f},{bottom - _HEIGHT * seconds / most:.1f}"
            for n, seconds in enumerate(sums)
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
            f'<text x="{_MARGIN + 12}" y="{24 + 17 * place}" style="fill:{colour};font-weight:600">'
            f"{escape(name)}</text>"
        )
    return (
        f'<svg role="img" aria-label="Seconds so far, by commit" width="{right + 10}"'
        f' viewBox="0 0 {right + 10} {bottom + 26}">{"".join(parts)}</svg>'
    )
