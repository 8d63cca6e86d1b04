"""The options that choose a report's form."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from finerts.cli.common import output_options
from finerts.report.pages import Page, as_html, as_markdown, as_text
from finerts.report.printer import Printer


@dataclass(frozen=True)
class Form:
    printer: Printer
    as_json: bool
    markdown: bool
    html: Path | None

    def __post_init__(self) -> None:
        if self.as_json and self.markdown:
            raise click.UsageError("give `--markdown` or `--json`, not both")
        if self.html:
            self.html.parent.mkdir(parents=True, exist_ok=True)

    def show(self, page: Page, document: dict[str, object], aside: bool = False) -> None:
        """With `aside`, standard output is taken by something else."""
        if self.as_json:
            self.printer.document(document)
        else:
            text = as_markdown(page) if self.markdown else as_text(page)
            (self.printer.say if aside else self.printer.data)(text)
        if self.html:
            self.html.write_text(as_html(page), "utf-8", "replace")


def form_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets them as one `form`."""
    file = click.Path(dir_okay=False, writable=True, path_type=Path)

    @click.option("--markdown", is_flag=True, help="Print the report as Markdown.")
    @click.option("--html", type=file, help="Write the report as a page too.")
    @output_options
    @functools.wraps(command)
    def with_form(
        markdown: bool, html: Path | None, as_json: bool, verbose: bool, quiet: bool, **others: Any
    ) -> Any:
        return command(form=Form(Printer(verbose, quiet), as_json, markdown, html), **others)

    return with_form
