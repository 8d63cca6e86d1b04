"""The commands that compile and select, and run no test."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from finerts.cli.choosing import choosing_options, chosen
from finerts.cli.common import build_options, this_project
from finerts.engine import questions, runner
from finerts.engine.round import Options
from finerts.engine.task_run import TaskRun
from finerts.errors import BuildError, UsageError
from finerts.report.printer import Printer
from finerts.report.words import count, reasons_json, reasons_text, static_line


@contextmanager
def _selected(
    via_build: bool,
    verbose: bool,
    quiet: bool,
    build_arguments: tuple[str, ...],
    technique: str = "finerts",
    since: str | None = None,
) -> Iterator[tuple[list[TaskRun], Printer]]:
    with (
        this_project(verbose, quiet) as project,
        chosen(
            project, Options(list(build_arguments), via_build, dry=True), technique, since
        ) as options,
    ):
        done = runner.run(project, options)
        if done.result.build_errors:
            raise BuildError("the build failed", done.result.build_errors)
        if since:
            project.printer.note(static_line(since))
        yield list(done.runs.values()), project.printer


def _as_json(verdict: questions.Verdict) -> dict[str, object]:
    return {
        "test": verdict.test,
        "class": verdict.root,
        "task": verdict.task,
        "seconds": verdict.micros / 1e6,
        "reasons": reasons_json(verdict.reasons),
    }


@click.command()
@choosing_options
@build_options
def select(as_json: bool, **options: Any) -> None:
    """List the tests that would run."""
    with _selected(**options) as (runs, printer):
        verdicts = questions.verdicts(runs)
    selected = sorted((each for each in verdicts if each.reasons), key=lambda each: each.test)
    if as_json:
        tests = {"total": len(verdicts), "selected": len(selected)}
        printer.document(
            {"since": options["since"], "tests": tests, "selected": list(map(_as_json, selected))}
        )
    else:
        for test in dict.fromkeys(each.test for each in selected):
            printer.data(test)
    printer.note(f"Would run {len(selected):,} of {count(len(verdicts), 'test')}")


@click.command()
@click.argument("test")
@choosing_options
@build_options
def why(test: str, as_json: bool, **options: Any) -> None:
    """Say why TEST, a class or `Class#method`, would run or would not."""
    with _selected(**options) as (runs, printer):
        verdicts = questions.verdicts(runs)
    found = [
        each for each in verdicts if test == each.test or questions.names_code(test, each.test)
    ]
    if not found:
        import difflib

        close = difflib.get_close_matches(test, [each.test for each in verdicts], n=1, cutoff=0.5)
        hint = f"did you mean `{close[0]}`?" if close else "write a test as `pkg.Class#method`"
        raise UsageError(f"there is no test `{test}`", hint=hint)
    if as_json:
        printer.document({"tests": [_as_json(v) | {"selected": bool(v.reasons)} for v in found]})
        return
    for each in found:
        if each.reasons:
            most = len(each.reasons) if printer.verbose or len(found) == 1 else 3
            printer.data(f"{each.test} would run: {reasons_text(each.reasons, most)}")
        elif options["since"]:
            printer.data(f"{each.test} would not run: it can reach nothing that changed")
        else:
            printer.data(
                f"{each.test} would not run: none of the {count(each.facts, 'fact')}"
                " that it relied on has changed"
            )


@click.command()
@build_options
def diff(as_json: bool, **options: Any) -> None:
    """List the members that changed since the last run, and how many tests each needs."""
    with _selected(**options) as (runs, printer):
        if not any(run.history.inventories for run in runs):
            raise UsageError("there is no run to compare with", hint="start with `finerts run`")
        changes = questions.changes(runs)
    if as_json:
        printer.document({"changes": [change._asdict() for change in changes]})
    else:
        for member, change, tests in changes:
            printer.data(f"{member} {change}: needs {count(tests, 'test') if tests else 'no test'}")
    printer.note(f"Found {count(len(changes), 'change')} since the last run")


@click.command()
@click.argument("name")
@build_options
def impacted(name: str, as_json: bool, **options: Any) -> None:
    """List the tests that rely on NAME: a class, `Class#member` or a file."""
    with _selected(**options) as (runs, printer):
        if not any(run.history.inventories for run in runs):
            raise UsageError("no test has been recorded", hint="start with `finerts run`")
        found = questions.impacted(runs, name)
        if not found and not questions.exists(runs, name):
            raise UsageError(f"there is no class, member or file `{name}`")
    tests = sorted({test for _, test in found})
    if as_json:
        printer.document({"name": name, "tests": tests})
    else:
        for test in tests:
            printer.data(test)
    printer.note(
        f"{count(len(tests), 'test')} {'relies' if len(tests) == 1 else 'rely'} on `{name}`"
    )


@click.command()
@click.option("--format", "form", type=click.Choice(["ekstazi", "starts"]), required=True)
@build_options
def export(form: str, as_json: bool, **options: Any) -> None:
    """Write each test's class dependencies as `.ekstazi/*.clz` or `.starts/deps.zlc`."""
    from finerts.engine.dependencies import class_files
    from finerts.report.export import ekstazi_files, starts_files

    by_folder: dict[str, dict[str, dict[str, int]]] = {}
    with _selected(**options) as (runs, printer):
        if form == "ekstazi" and not any(run.history.passes for run in runs):
            raise UsageError("no test has been recorded", hint="start with `finerts run`")
        for run in runs:
            by_folder.setdefault(run.task.folder, {}).update(class_files(run, form == "starts"))
    written = []
    for folder, found in by_folder.items():
        for name, text in (starts_files if form == "starts" else ekstazi_files)(found).items():
            written.append(path := Path(folder, name))
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8", newline="\n")
    if as_json:
        printer.document({"files": sorted(map(str, written))})
    printer.note(f"Wrote {count(len(written), 'file')} to `.{form}/`")
