"""The reports of `upgrades` and `downstream`."""

from collections import Counter
from collections.abc import Iterable, Sequence

from finerts.facts import ecosystem as verdicts
from finerts.facts.ecosystem import (
    TECHNIQUES,
    BrokenLink,
    ClientResult,
    Finding,
    Trial,
    UpgradeResult,
)
from finerts.report.pages import Detail, Page, Table
from finerts.report.words import count

_MOST_TESTS, _MOST_CHANGES, _MOST_LINKS, _MOST_LINES = 5, 3, 10, 8


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{number:,} {word}" for word, number in Counter(words).most_common())


def some(lines: Sequence[str], most: int) -> list[str]:
    more = [f"and {len(lines) - most:,} more, which `--json` lists"] * (len(lines) > most)
    return [*lines[:most], *more]


def link_lines(links: Sequence[BrokenLink]) -> list[str]:
    return some([f"`{e.member}` {e.problem}; `{e.user}` uses it" for e in links], _MOST_LINKS)


def _detail(title: str, findings: list[Finding], lines: list[str], errors: str) -> Detail:
    news = [each for each in findings if each.verdict != verdicts.ALREADY_FAILING]
    news.sort(key=lambda each: verdicts.VERDICTS.index(each.verdict))
    tests = [
        f"`{each.test}`: {each.verdict}"
        + "".join(f"; {change}" for change in each.changes[:_MOST_CHANGES])
        for each in news
    ]
    code = errors or next((each.trace for each in news), "")
    shown = "\n".join(line[:300] for line in code.splitlines()[:_MOST_LINES])
    return Detail(title, [*lines, *some(tests, _MOST_TESTS)], shown)


def upgrades_page(results: list[UpgradeResult], together: Trial | None) -> Page:
    if not results:
        return Page("No direct dependency has a newer release", [])
    heads = ["Upgrade", "Version held in", "From", "To"]
    rows: list[list[object]] = [[e.name, e.held_in, e.current, e.latest] for e in results]
    if together is None:
        return Page(f"Found {count(len(results), 'upgrade')}", [Table(heads, rows)])
    trials = [(each, each.trial) for each in results if each.trial]
    for row, (each, trial) in zip(rows, trials, strict=True):
        row += [trial.verdict, trial.ran, (each.newest_passing or "none") * trial.is_broken]
    details = [
        _detail(f"{each.name} {each.latest}: {trial.verdict}", trial.findings, [], trial.errors)
        for each, trial in trials
        if trial.is_broken or trial.findings
    ]
    table = Table([*heads, "Verdict", "Tests run", "Newest that passes"], rows)
    summary = tally(trial.verdict for _, trial in trials)
    parts: list[str | Table | Detail] = [*details, table, f"All at once: {together.verdict}"]
    return Page(f"Tried {count(len(results), 'upgrade')}: {summary}", parts)


def upgrades_document(results: list[UpgradeResult], together: Trial | None) -> dict[str, object]:
    def plain(trial: Trial | None) -> dict[str, object]:
        return {**vars(trial), "findings": [e._asdict() for e in trial.findings]} if trial else {}

    return {
        "all_at_once": plain(together) or None,
        "upgrades": [
            {name: value for name, value in vars(each).items() if name != "trial"}
            | plain(each.trial)
            for each in results
        ],
    }


def _worst_first(results: list[ClientResult]) -> list[ClientResult]:
    return sorted(results, key=lambda each: (verdicts.VERDICTS.index(each.verdict), each.client))


def downstream_page(names: list[str], results: list[ClientResult], credit: str) -> Page:
    results = _worst_first(results)
    details = [
        _detail(f"{each.client}: {each.verdict}", each.findings, link_lines(each.links), each.error)
        for each in results
        if each.verdict not in (verdicts.PASSES, verdicts.ALREADY_FAILING)
    ]
    rows = [
        [e.client, e.verdict, e.selected, e.tests, tally(found.verdict for found in e.findings)]
        for e in results
    ]
    table = Table(["Client", "Verdict", "Run", "Of", "Tests"], rows)
    ran, total = (sum(getattr(each, name) for each in results) for name in ("selected", "tests"))
    line = f"Ran {ran:,} of {count(total, 'test')}, from {names[0]} to {names[-1]}. {credit}"
    title = f"Tried {count(len(results), 'client')}: {tally(each.verdict for each in results)}"
    return Page(title, [*details, table, line.strip()])


def _rates(names: list[str], results: list[ClientResult]) -> list[Counter[str]]:
    steps = range(len(names) - 1)
    return [sum((Counter(e.rates[n]) for e in results if e.rates), Counter()) for n in steps]


def comparison_page(names: list[str], results: list[ClientResult], credit: str) -> Page:
    steps = _rates(names, results)
    labelled = [*zip(names[1:], steps, strict=True), ("All steps", sum(steps, Counter[str]()))]
    rows = [
        [name, its["JJ"], *(f"{its[t] / max(its['JJ'], 1):.1%}" for t in TECHNIQUES[1:])]
        for name, its in labelled
    ]
    failed = [_detail(f"{e.client}: {e.verdict}", [], [], e.error) for e in results if e.error]
    line = f"JJ counts the tests that pass before each step; the rest are shares of that. {credit}"
    title = f"Compared {count(len(steps), 'step')} on {count(len(results) - len(failed), 'client')}"
    return Page(title, [*failed, Table(["Step to", *TECHNIQUES], rows), line.strip()])


def downstream_document(names: list[str], results: list[ClientResult]) -> dict[str, object]:
    clients = [
        vars(each)
        | {
            "verdict": each.verdict,
            "findings": [found._asdict() for found in each.findings],
            "links": [link._asdict() for link in each.links],
            "error": each.error or None,
        }
        for each in _worst_first(results)
    ]
    return {"versions": names, "clients": clients}
