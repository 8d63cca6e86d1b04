"""The commands that work on the store, and build nothing."""

import os
from contextlib import ExitStack, closing

import click

from finerts.cli.common import here, json_option, this_project, tool_option
from finerts.engine.last_run import overview
from finerts.report.overview import overview_document, overview_markdown, overview_page
from finerts.report.printer import Printer
from finerts.report.words import count
from finerts.store import merging
from finerts.store.database import FOLDER
from finerts.store.lock import locked
from finerts.workspace.cache import cache_folder, remove_folders


@click.command()
@json_option
@tool_option
def clean(as_json: bool) -> None:
    """Delete the store and this project's cache, so that every test runs again."""
    root, printer = here()[0], Printer()
    store = os.path.join(root, FOLDER)
    existed = os.path.isdir(store)
    with locked(root, printer.note):
        remove_folders([cache_folder(root), store])
    remove_folders([store])  # Windows keeps the lock's file until it is closed.
    printer.note(f"Removed `{FOLDER}`" if existed else f"There is no `{FOLDER}` to remove")
    if as_json:
        printer.document({"removed": existed})


@click.command()
@click.argument("stores", nargs=-1, required=True, type=click.Path(), metavar="STORE...")
@json_option
@tool_option
def merge(stores: tuple[str, ...], as_json: bool) -> None:
    """Join each STORE, the `.mrts` folder of another checkout, into this project's."""
    with ExitStack() as stack:
        others = [stack.enter_context(closing(merging.open_other(name))) for name in stores]
        project = stack.enter_context(this_project(False, False))
        for other in others:
            merging.merge(project.database, other)
        failing = project.histories.count_debts()
    still = f"; {count(failing, 'test')} must run again" if failing else ""
    project.printer.note(f"Merged {count(len(stores), 'store')}{still}")
    if as_json:
        project.printer.document({"stores": len(stores), "must_run": failing})


@click.command()
@click.option("--out", type=click.Path(dir_okay=False), help="The file to write.")
@click.option("--markdown", is_flag=True, help="Print Markdown in place of writing a page.")
@json_option
@tool_option
def report(out: str | None, markdown: bool, as_json: bool) -> None:
    """Show the last run as one HTML page. On GitHub, add it to the job's summary too."""
    if markdown and as_json:
        raise click.UsageError("give `--markdown` or `--json`, not both")
    with this_project(False, False, read_only=True) as project:
        found, printer = overview(project), project.printer
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8", errors="replace") as file:
            file.write(overview_markdown(found))
    if as_json:
        printer.document(overview_document(found))
    if markdown and not out:
        printer.data(overview_markdown(found))
    elif out or not as_json:
        out = out or os.path.join(project.cache.folder, "report.html")
        os.makedirs(os.path.dirname(os.path.abspath(out)), exist_ok=True)
        with open(out, "w", encoding="utf-8", errors="replace") as file:
            file.write(overview_markdown(found) if markdown else overview_page(found))
        printer.note(f"Wrote `{out}`")
