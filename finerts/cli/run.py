"""`finerts run`."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import BinaryIO

import click

from finerts.build import switches
from finerts.cli.choosing import choosing_options, chosen
from finerts.cli.common import build_options, here, is_ci, this_project
from finerts.engine import runner
from finerts.engine.last_run import keep_run
from finerts.engine.project import Project
from finerts.engine.round import Options
from finerts.engine.standby import Standby
from finerts.errors import Exit, FinertsError, UsageError
from finerts.report.printer import Printer
from finerts.report.run import print_run, run_document
from finerts.selection.shards import Shard, balanced

_MOST_SHARDS = 1000


@click.command()
@click.option("--all", "everything", is_flag=True, help="Run every test, and record.")
@click.option("--audit", is_flag=True, help="Run every test, and report what selection would miss.")
@click.option("--watch", is_flag=True, help="Run again on every save, with the compiler warm.")
@click.option("--read-only", is_flag=True, help="Leave the store as it is.")
@click.option("--shard", metavar="I/N", help="Run only the I-th of N parts of the selection.")
@click.option("--plan", type=click.File("rb"), help="Balance the shards by this `select --json`.")
@choosing_options
@build_options
def run(
    everything: bool,
    audit: bool,
    watch: bool,
    read_only: bool,
    shard: str | None,
    plan: BinaryIO | None,
    technique: str,
    since: str | None,
    via_build: bool,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    build_arguments: tuple[str, ...],
) -> Exit:
    """Compile, run the affected tests, and record what they used."""
    if everything and audit:
        raise click.UsageError("`--audit` runs every test already, so leave out `--all`")
    if watch and as_json:
        raise click.UsageError("`--json` prints one document, so it does not go with `--watch`")
    if plan and shard is None:
        raise click.UsageError("`--plan` goes with `--shard`")
    arguments = list(build_arguments)
    part = None if shard is None else _shard(shard, plan)
    options = Options(arguments, via_build, everything, audit, shard=part)
    read_only |= bool(switches.is_on(switches.SKIP, switches.given_in(arguments)))
    runs = _Runs(options, technique, since, read_only, as_json, verbose, quiet)
    return runs.watch() if watch else runs.once()


def _shard(text: str, plan: BinaryIO | None) -> Shard:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= _MOST_SHARDS:
        hint = f"write it like `2/3`, counting from 1, with at most {_MOST_SHARDS:,} shards"
        raise UsageError(f"`{text}` is not a shard", hint=hint)
    seconds: dict[str, float] = defaultdict(float)
    try:
        for test in json.load(plan)["selected"] if plan else ():
            seconds[str(test["class"])] += test["seconds"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UsageError(
            "cannot read the plan", "it is not the output of `finerts select --json`"
        ) from error
    return Shard(int(found[1]), int(found[2]), balanced(seconds, int(found[2])))


def _suggest_init(project: Project) -> None:
    from finerts.build.installation import is_installed

    if not is_installed(project.root, project.tool.name):
        project.printer.note(
            f"hint: after `finerts init`, plain {project.tool.name} selects tests too"
        )


@dataclass
class _Runs:
    options: Options
    technique: str
    since: str | None
    read_only: bool
    as_json: bool
    verbose: bool
    quiet: bool
    written: set[str] = field(default_factory=set)
    """The files that tests wrote."""
    standby: Standby = field(default_factory=Standby)

    def once(self) -> Exit:
        start = time.perf_counter()
        with this_project(self.verbose, self.quiet, self.read_only) as project:
            is_first = not project.histories.has_any()
            with chosen(project, self.options, self.technique, self.since) as options:
                last = runner.run(project, options, self.standby)
            result = last.result
            result.since = self.since
            result.seconds["total"] = time.perf_counter() - start
            self.written |= last.written
            if is_first and result.ran and not self.read_only and not is_ci():
                _suggest_init(project)
            print_run(project.printer, result)
            keep_run(project, result)
        if self.as_json:
            project.printer.document(run_document(result))
        if result.has_failures:
            return Exit.TESTS_FAILED
        return Exit.BUILD_FAILED if result.build_errors else Exit.OK

    def watch(self) -> Exit:
        from finerts.engine.watch import get_ready, saves

        printer, (root, tool, plugins) = Printer(), here()
        for number in saves(root, self.written):
            try:
                self.once()
            except FinertsError as error:
                printer.error(error)
            if tool.has_direct_run and not self.options.via_build and not self.read_only:
                get_ready(root, tool, plugins, self.options, self.standby, number == 0)
            printer.note("\nWatching for changes; Ctrl-C stops")
        return Exit.OK
