"""Seeded changes to literals, guided by the constants in the library's code."""

import re
from collections.abc import Iterable
from random import Random

from finerts.facts.usage import STRING, Value
from finerts.usage.testing.templates import BITS, EDGES, NUMERALS

_LONGEST_WORD, _LONGEST_TEXT, _MOST = 32, 25_000, 200
_CLOSING = dict(zip("[{(<", "]})>", strict=True))


class Constants:
    """The first are taken most often."""

    def __init__(self, values: Iterable[Value]) -> None:
        self.values = dict.fromkeys(values)
        self.numbers = [v[1] for v in self.values if v[0] in BITS][:_MOST]
        self.fractions = [v[1] for v in self.values if v[0] in ("F", "D")][:_MOST]
        words = (
            chr(v[1]) if v[0] == "I" and 32 <= v[1] < 0xD800 else v[1] if v[0] == "string" else ""
            for v in self.values
        )
        self.words = [word for word in words if 0 < len(word) <= _LONGEST_WORD][:_MOST]
        self.limits = [
            n for n in self.numbers if 16 <= n < _LONGEST_TEXT - 1 and not (n % 50 and n & (n - 1))
        ]


def _early(items: list[int] | list[str], choose: Random) -> int:
    return int(len(items) * choose.random() ** 3)


def mutated(value: Value, constants: Constants, choose: Random) -> Value | None:
    """None for a value that can only be made anew."""
    kind = value[0]
    if kind == "string":
        return kind, _text(value[1], constants, choose)[:_LONGEST_TEXT]
    if kind == "array" and value[2]:
        items, at = list(value[2]), choose.randrange(len(value[2]))
        items[at : at + 1] = choose.choice(([], [items[at]] * 2, [items[at], items[0]]))
        return kind, value[1], tuple(items)
    if kind in ("F", "D") and constants.fractions and choose.random() < 0.3:
        return kind, _narrowed(kind, choose.choice(constants.fractions))
    if kind in (*BITS, "C") and choose.random() < 0.6:
        near = (
            constants.numbers[_early(constants.numbers, choose)] if constants.numbers else value[1]
        )
        number = choose.choice(
            (near, near, near + 1, near - 1, value[1] + 1, -value[1], value[1] * 2)
        )
        half = 2 ** (BITS.get(kind, 16) - 1)
        return kind, number % (2 * half) if kind == "C" else (number + half) % (2 * half) - half
    return choose.choice(EDGES[kind]) if kind in EDGES else None


def _narrowed(kind: str, text: str) -> str:
    return text if kind == "D" or 1e-37 < abs(float(text)) < 1e38 else "0.0"


def _text(text: str, constants: Constants, choose: Random) -> str:
    word = choose.choice(EDGES[STRING])[1]
    if constants.words and choose.random() < 0.5:
        word = constants.words[_early(constants.words, choose)]
    many = constants.limits[_early(constants.limits, choose)] + 1 if constants.limits else 101
    at = choose.randrange(len(text) + 1)
    before, after = text[:at], text[at:]
    token = choose.choice([*re.finditer(r"-?\d[\d.]*|[^\W\d]+", text)] or [None])
    start, end = (text[: token.start()], text[token.end() :]) if token else (before, after)
    numeral = choose.choice(
        (*NUMERALS[:: choose.randint(1, 4)], f"1e{many}", str(many), "9" * many)
    )
    opening = choose.choice([each for each in text if each in _CLOSING] or ["["])
    choices = (
        *(word, word, word + text, text + word, before + word + after, before + word + after[1:]),
        *(start + word + end, start + numeral + end, start + numeral + end, start + end, numeral),
        *(before + after[1:], before + after[:1] + after, before, after, text + text),
        *(text.swapcase(), text.lower(), text.upper(), text[::-1], text[:1] + text),
    )  # fmt: skip
    if choose.random() < 0.04:
        nested = opening * many + _CLOSING[opening] * many
        return choose.choice((nested, start + nested + end, before + after[:1] * many + after))
    return str(choose.choice(choices))
