"""A report as text, tables and details, written for a terminal, as Markdown or as HTML."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

_STYLE = """:root{color-scheme:light dark}
body{font:15px/1.45 system-ui,sans-serif;max-width:72rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;margin:1.5rem 0}tr{border-bottom:1px solid #8884}
th,td{padding:.2rem 1.2rem .2rem 0;text-align:left;vertical-align:top}.number{text-align:right}
h2{font-size:1.1rem;margin:2rem 0 .3rem}h2,li{overflow-wrap:anywhere}ul{margin:.3rem 0}
pre{font-size:13px;overflow:auto;background:#8881;padding:.6rem}
svg{max-width:100%;height:auto}text{font-size:12px;fill:#888}"""
_MOST_CHARACTERS = 2000
_MARKUP = re.compile(r"(`[^`|]+`(?!`))|[\\*_\[\]<>|&~$!@`]|:(?=//)")


class Table(NamedTuple):
    heads: Sequence[str]
    rows: Sequence[Sequence[object]]

    def is_numeric(self, column: int) -> bool:
        return all(re.fullmatch(r"[\d,.]*%?", _cell(row[column])) for row in self.rows)


class Detail(NamedTuple):
    title: str
    lines: Sequence[str] = ()
    code: str = ""


class Page(NamedTuple):
    """In its texts, backticks mark code."""

    title: str
    parts: Sequence[str | Table | Detail]


def as_text(page: Page) -> str:
    """The title is the summary, and so comes last."""
    blocks = []
    for part in page.parts:
        if isinstance(part, Table):
            blocks.append(text_table(part))
        elif isinstance(part, Detail):
            lines = [*part.lines, *(f"  {line}" for line in part.code.splitlines())]
            blocks.append("\n".join([part.title, *(f"  {line}" for line in lines)]))
        else:
            blocks.append(part)
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", "\n\n".join([*blocks, page.title]))


def text_table(table: Table) -> str:
    rows = [list(map(_cell, row)) for row in (table.heads, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if table.is_numeric(n) else str.ljust for n in range(len(widths))]
    return "\n".join(
        "  ".join(
            pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)
        ).rstrip()
        for row in rows
    )


def as_markdown(page: Page) -> str:
    blocks = [f"## {markdown_text(page.title)}"]
    for part in page.parts:
        if isinstance(part, Table):
            blocks.append(markdown_table(part))
        elif isinstance(part, Detail):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", part.code))])
            blocks.append(f"### {markdown_text(part.title)}")
            blocks.append("\n".join(f"- {markdown_text(line)}" for line in part.lines))
            blocks.append(f"{fence}\n{part.code.rstrip()}\n{fence}" * bool(part.code))
        else:
            blocks.append(markdown_text(part))
    return "\n\n".join(filter(None, blocks)) + "\n"


def within(text: str, most: int) -> str:
    """In bytes. A long text is cut before a heading, so that no block of code stays open."""
    data, note = text.encode(errors="replace"), "\n\nThe rest does not fit here."
    if len(data) <= most:
        return data.decode()
    start = data[: most - len(note)].decode(errors="ignore")
    return (start.rpartition("\n### ")[0] or start) + note


def markdown_table(table: Table) -> str:
    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(markdown_text(_cell(cell)) for cell in cells)} |"

    return "\n".join([line(table.heads), "|" + "---|" * len(table.heads), *map(line, table.rows)])


def markdown_text(text: str) -> str:
    """What is between backticks stays code. Nothing else can become markup, a link or a mention."""

    one_line = " ".join(text[:_MOST_CHARACTERS].split())
    return _MARKUP.sub(lambda found: found[1] or f"&#{ord(found[0])};", one_line)


def as_html(page: Page) -> str:
    blocks = []
    for part in page.parts:
        if isinstance(part, Table):
            blocks.append(html_table(part))
        elif isinstance(part, Detail):
            items = "".join(f"<li>{_html(line)}</li>" for line in part.lines)
            code = f"<pre>{escape(part.code)}</pre>" * bool(part.code)
            blocks.append(f"<h2>{_html(part.title)}</h2><ul>{items}</ul>{code}")
        else:
            blocks.append(f"<p>{_html(part)}</p>")
    return html_page(page.title, "".join(blocks))


def html_page(title: str, body: str) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">'
        f"<title>finerts: {escape(title.replace('`', ''))}</title><style>{_STYLE}</style>"
        f"<h1>{_html(title)}</h1>{body}</html>"
    )


def html_table(table: Table) -> str:
    kinds = [' class="number"' * table.is_numeric(n) for n in range(len(table.heads))]

    def line(tag: str, row: Sequence[object]) -> str:
        cells = (f"<{tag}{k}>{_html(_cell(c))}</{tag}>" for k, c in zip(kinds, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    return f"<table>{line('th', table.heads)}{''.join(line('td', r) for r in table.rows)}</table>"


def _html(text: str) -> str:
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(text))


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)
