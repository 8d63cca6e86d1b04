"""A replay as a table, as JSON, and as a page with a chart."""

from dataclasses import asdict
from html import escape
from itertools import accumulate

from finerts.facts.replay import FINERTS, Step, totals
from finerts.report.words import count

_COLOURS = ["#0a7d4f", "#b3441e", "#2b5fb0", "#8046a8", "#7a6a00"]
_WIDTH, _HEIGHT, _MARGIN = 720, 300, 44
_STYLE = """body{font:15px system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;margin:1.5rem 0}th,td{padding:.2rem .7rem;text-align:right}
th:first-child,td:first-child{text-align:left}tr{border-bottom:1px solid #ddd}
svg{max-width:100%;height:auto}text{font-size:12px;fill:#555}"""


def step_line(number: int, of: int, step: Step) -> str:
    parts = (
        f"{name} {each.seconds:.1f}s, {count(each.tests, 'test')}"
        + (f", status {each.status}" if each.status else "")
        for name, each in step.measured.items()
    )
    return f"[{number}/{of}] {step.commit[:10]}: {'; '.join(parts)}"


def _total_rows(steps: list[Step]) -> list[list[str]]:
    summed = totals(steps)
    return [["Command", "Seconds", "Tests", "Time / finerts"]] + [
        [name, f"{seconds:,.1f}", f"{tests:,}", f"{seconds / summed[FINERTS][0]:.2f}"]
        for name, (seconds, tests) in summed.items()
    ]


def replay_table(steps: list[Step]) -> str:
    rows = _total_rows(steps)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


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
    rows = [["Commit", *(f"{name}: seconds (tests)" for name in names), "Missed"]] + [
        [
            f"{step.commit[:10]} {step.subject[:60]}",
            *(f"{each.seconds:.1f} ({each.tests:,})" for each in step.measured.values()),
            ", ".join(step.missed),
        ]
        for step in steps
    ]
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>finerts replay</title>'
        f"<style>{_STYLE}</style><h1>Replay of {count(len(steps) - 1, 'commit')}</h1>"
        "<p>Seconds so far, after each commit. The first commit, where the tools record,"
        f" is left out of the chart and the totals.</p>{_chart(steps)}"
        f"{_table(_total_rows(steps))}{_table(rows)}</html>"
    )


def _table(rows: list[list[str]]) -> str:
    lines = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    )
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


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
