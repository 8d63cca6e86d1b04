"""The reports of `finerts usage`, and drafts of notices to clients."""

from collections.abc import Mapping, Sequence
from typing import Any

from finerts.facts.usage import Pattern
from finerts.report.ecosystem import some
from finerts.report.pages import Detail, Page, as_markdown
from finerts.report.words import count

Check = Mapping[str, Any]
_MOST_CLIENTS, _LONGEST_RESULT = 3, 160


def _users(clients: Mapping[str, str], most: int = _MOST_CLIENTS) -> list[str]:
    return some([f"used by {name} in `{place}`" for name, place in clients.items()], most)


def patterns_page(title: str, patterns: Sequence[tuple[Pattern, str]], most_clients: int) -> Page:
    """Each pattern comes with its Java."""
    details = [
        Detail(count(len(pattern.uses), "client"), _users(pattern.uses, most_clients), source)
        for pattern, source in patterns
    ]
    return Page(title, details)


def headline(found: Mapping[str, Any]) -> str:
    old, new = (
        each if len(each) < _LONGEST_RESULT else each[:_LONGEST_RESULT] + "..."
        for each in (found["old"], found["new"])
    )
    return f"`{found['member']}` before: `{old}`; now: `{new}`"


def check_page(check: Check) -> Page:
    parts: list[str | Detail] = [
        Detail(f"`{each['member']}` {each['problem']}", _users(each["clients"]))
        for each in check["links"]
    ]
    for each in check["breaks"]:
        lines = [*_users(each["clients"]), f"input: {each['input']}"]
        lines.append("pattern: `{}`".format(each["pattern"].replace("\n", " ")))
        lines += [f"reaches `{name}`, which changed" for name in each["changes"][:2]]
        parts.append(Detail(headline(each), lines, each["statements"]))
    patterns, accepted = check["patterns"], len(check["accepted"])
    parts.append(
        f"Ran {count(check['cases'], 'case')} of {patterns['affected']:,} of"
        f" {count(patterns['total'], 'pattern')}, from {check['old']} to {check['new']}."
        + f" Changes to {count(accepted, 'member')} are accepted."
        * bool(accepted)
    )
    found = [*check["breaks"], *check["links"]]
    clients = count(len({name for each in found for name in each["clients"]}), "client")
    return Page(
        f"Found {count(len(found), 'break')}, affecting {clients}" if found else "Found no break",
        parts,
    )


def notice(client: str, check: Check) -> str:
    parts: list[str | Detail] = [
        f"{client} uses the members below, which {check['new']} changes from {check['old']}."
        " Please see whether your code depends on how they were. Each example passes on the old"
        " version and fails on the new."
    ]
    for each in (*check["links"], *check["breaks"]):
        title = headline(each) if "old" in each else f"`{each['member']}` {each['problem']}"
        parts.append(
            Detail(title, [f"Used in `{each['clients'][client]}`"], each.get("statements", ""))
        )
    parts.append("If you would rather not get such notices, say so, and you will get no more.")
    return as_markdown(Page(f"Draft: changes that may affect {client}", parts))
