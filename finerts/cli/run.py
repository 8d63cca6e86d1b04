"""`finerts run` and `finerts clean`."""

import os
import time

import click

from finerts.build.maven.command import require_root
from finerts.cli.common import build_options, this_project
from finerts.engine import runner
from finerts.engine.round import Options
from finerts.engine.standby import Standby
from finerts.errors import Exit, FinertsError
from finerts.report.printer import Printer
from finerts.report.run import print_run, run_document
from finerts.store.database import FOLDER
from finerts.store.lock import locked
from finerts.workspace.cache import cache_folder, remove_folders


@click.command()
@click.option("--all", "everything", is_flag=True, help="Run every test, and record.")
@click.option("--audit", is_flag=True, help="Run every test, and report what selection would miss.")
@click.option("--watch", is_flag=True, help="Run again on every save, with the compiler warm.")
@build_options
def run(
    everything: bool,
    audit: bool,
    watch: bool,
    via_build: bool,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    build_arguments: tuple[str, ...],
) -> Exit:
    """Compile, run the affected tests, and record what they used."""
    if everything and audit:
        raise click.UsageError("`--audit` runs every test already, so leave out `--all`")
    options = Options(list(build_arguments), via_build, everything, audit)
    if not watch:
        return _run_once(options, as_json, verbose, quiet, set(), Standby())
    if as_json:
        raise click.UsageError("`--json` prints one document, so it does not go with `--watch`")
    from finerts.engine.watch import get_ready, saves

    printer, written, standby = Printer(), set[str](), Standby()
    for number in saves(require_root(os.getcwd()), written):
        try:
            _run_once(options, as_json, verbose, quiet, written, standby)
        except FinertsError as error:
            printer.error(error)
        get_ready(require_root(os.getcwd()), options, standby, number == 0)
        printer.note("\nWatching for changes; Ctrl-C stops")
    return Exit.OK


def _run_once(
    options: Options, as_json: bool, verbose: bool, quiet: bool, written: set[str], standby: Standby
) -> Exit:
    """Adds the files that the tests wrote to `written`."""
    start = time.perf_counter()
    with this_project(verbose, quiet) as project:
        last = runner.run(project, options, standby)
        result = last.result
        written.update(last.written)
    result.seconds["total"] = time.perf_counter() - start
    print_run(project.printer, result)
    if as_json:
        project.printer.document(run_document(result))
    if result.has_failures:
        return Exit.TESTS_FAILED
    return Exit.BUILD_FAILED if result.build_errors else Exit.OK


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def clean(as_json: bool) -> Exit:
    """Delete the store and this project's cache, so that every test runs again."""
    root, printer = require_root(os.getcwd()), Printer()
    store = os.path.join(root, FOLDER)
    existed = os.path.isdir(store)
    with locked(root, printer.note):
        remove_folders([cache_folder(root), store])
    remove_folders([store])  # Windows keeps the lock's file until it is closed.
    printer.note(f"Removed `{FOLDER}`" if existed else f"There is no `{FOLDER}` to remove")
    if as_json:
        printer.document({"removed": existed})
    return Exit.OK
