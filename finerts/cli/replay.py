"""`finerts replay`."""

import json
import os
from pathlib import Path

import click

from finerts.cli.choosing import technique_option
from finerts.cli.common import here, output_options
from finerts.errors import Exit
from finerts.facts.replay import FULL
from finerts.report.printer import Printer
from finerts.report.replay import replay_document, replay_page, replay_table, step_line
from finerts.report.words import count
from finerts.textfiles import listed_in
from finerts.workspace.cache import cache_folder, remove_folders


@click.command()
@click.argument("commits")
@click.option("--against", multiple=True, metavar="COMMAND", help="A shell command to time too.")
@click.option("--full/--no-full", default=True, help="Run the whole suite too, to find misses.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for replay.json and replay.html. By default, one in the user's cache.",
)
@technique_option
@output_options
def replay(
    commits: str,
    against: tuple[str, ...],
    full: bool,
    out: Path | None,
    technique: str,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    build_arguments: tuple[str, ...],
) -> Exit:
    """Walk COMMITS, a range or a file of commits, and compare finerts with other commands."""
    from finerts.history.replay import Replay
    from finerts.history.repository import Repository

    (root, tool, plugins), printer = here(), Printer(verbose, quiet)
    plugins.technique(technique)
    repository = Repository(root)
    if os.path.isfile(commits):
        chosen = repository.listed_commits(listed_in(commits))
    else:
        chosen = repository.commits(commits)
    others = [*dict.fromkeys(against), *([FULL] if full else [])]
    walk = Replay(
        repository, tool, technique, chosen, others, list(build_arguments), cache_folder(root)
    )
    out = out or walk.folder
    out.mkdir(parents=True, exist_ok=True)
    steps = []
    for number, step in enumerate(walk.steps(printer)):
        steps.append(step)
        printer.note(step_line(number, len(chosen) - 1, step))
        for test in step.missed:
            printer.say(f"  missed {test}: it fails in the full run, and was not selected", "red")
        if step.differing:
            printer.say(
                f"  {count(len(step.differing), 'class file')} unlike a clean build's,"
                f" such as `{step.differing[0]}`",
                "red",
            )
    document = replay_document(steps)
    (out / "replay.json").write_text(json.dumps({"format": 1, **document}, indent=2), "utf-8")
    (out / "replay.html").write_text(replay_page(steps), "utf-8", "replace")
    copies = [os.path.realpath(walk.copy(place)) for place in range(1 + len(others))]
    remove_folders(copies)
    if as_json:
        printer.document(document)
    else:
        printer.data(replay_table(steps))
    printer.note(f"Wrote `{out / 'replay.html'}` and `replay.json`")
    return Exit.TESTS_FAILED if any(step.missed for step in steps) else Exit.OK
