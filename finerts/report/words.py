"""Phrases that several commands share."""

from collections import Counter

from finerts.facts.records import Reason, Selection

SHOWN = 3


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def reasons_text(reasons: list[Reason], most: int = SHOWN) -> str:
    more = f"; and {len(reasons) - most} more" if len(reasons) > most else ""
    return "; ".join(reason.text for reason in reasons[:most]) + more


def reasons_json(reasons: list[Reason]) -> list[dict[str, str]]:
    return [reason._asdict() for reason in reasons]


def selection_line(task: str, selection: Selection, has_history: bool) -> str:
    module, goal, _ = task.rsplit(":", 2)
    noun = "test" if goal == "test" else "integration test"
    place = "" if module == "." else f" in `{module}`"
    if not has_history:
        return f"Running all {noun}s{place}: none has been recorded yet"
    selected = len(selection.selected)
    if not selected:
        return f"Looking for new {noun}s{place}"
    line = f"Selected {selected:,} of {count(selected + len(selection.unaffected), noun)}{place}"
    common = Counter(reasons[0].text for reasons in selection.selected.values()).most_common()
    lines = [line, *(f"  {number:,}: {text}" for text, number in common[:SHOWN])]
    if len(common) > SHOWN:
        lines.append(f"  and {count(len(common) - SHOWN, 'more reason')}, which `--json` lists")
    return "\n".join(lines)
