"""Phrases that several commands share."""

from collections import Counter

from finerts.facts.records import Reason, Selection
from finerts.facts.task import TestTask

SHOWN = 3


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def reasons_text(reasons: list[Reason], most: int = SHOWN) -> str:
    more = f"; and {len(reasons) - most} more" if len(reasons) > most else ""
    return "; ".join(reason.text for reason in reasons[:most]) + more


def reasons_json(reasons: list[Reason]) -> list[dict[str, str]]:
    return [reason._asdict() for reason in reasons]


def static_line(revision: str) -> str:
    return f"The choice was static, and takes the tests to pass at `{revision}`"


def exposure_line(tests: int) -> str:
    more = count(tests, "more test")
    return f"Running again with {more}, which read state that a test now leaves behind"


def selection_line(task: TestTask, selection: Selection, has_history: bool) -> str:
    module, goal, name = task.key.rsplit(":", 2)
    noun = "integration test" if goal == "integration-test" else "test"
    place = f" of `{name}`" if goal == "gradle" and name != "test" else ""
    place += "" if module == "." else f" in `{module}`"
    if task.why_all or not has_history:
        which = "this shard's" if selection.classes_elsewhere else "all"
        return f"Running {which} {noun}s{place}: {task.why_all or 'none has been recorded yet'}"
    selected = len(selection.selected)
    if not selected:
        return f"Looking for new {noun}s{place}"
    known = selected + len(selection.unaffected) + len(selection.elsewhere)
    line = f"Selected {selected:,} of {count(known, noun)}{place}"
    common = Counter(reasons[0].text for reasons in selection.selected.values()).most_common()
    lines = [line, *(f"  {number:,}: {text}" for text, number in common[:SHOWN])]
    if len(common) > SHOWN:
        lines.append(f"  and {count(len(common) - SHOWN, 'more reason')}, which `--json` lists")
    return "\n".join(lines)
