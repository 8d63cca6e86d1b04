"""`finerts upgrades`."""

import difflib
import io
import os
from pathlib import Path

import click

from finerts.build.maven.command import Maven
from finerts.build.maven.resolver import Resolver
from finerts.build.tool import find_project
from finerts.cli.common import direct_option
from finerts.cli.pages import Form, form_options
from finerts.ecosystem.copies import copy_project
from finerts.ecosystem.upgrades.search import Search, listed
from finerts.ecosystem.upgrades.stale import stale_dependencies
from finerts.ecosystem.upgrades.trials import Trials
from finerts.ecosystem.workshop import kept_folder, open_workshop
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.engine.round import Options
from finerts.errors import Exit
from finerts.report.ecosystem import upgrades_document, upgrades_page
from finerts.report.printer import Printer
from finerts.report.words import count
from finerts.store.lock import locked


@click.command()
@click.option("--list", "only_list", is_flag=True, help="List the upgrades, and try none.")
@click.option("--only", multiple=True, metavar="PATTERN", help="Such as `org.slf4j:*`.")
@click.option("--patch", is_flag=True, help="Print a patch of the safe upgrades.")
@direct_option
@form_options
def upgrades(
    only_list: bool,
    only: tuple[str, ...],
    patch: bool,
    via_build: bool,
    form: Form,
    build_arguments: tuple[str, ...],
) -> Exit:
    """Try the newest release of each direct dependency, in a copy of this Maven project."""
    if patch and only_list:
        raise click.UsageError("`--patch` needs the trials that `--list` leaves out")
    printer = form.printer
    root, tool = find_project(os.getcwd(), [Maven()])
    folder, arguments = kept_folder("upgrades", root), list(build_arguments)
    with locked(folder, printer.note), open_workshop() as workshop:
        copy = copy_project(root, folder, workshop.files)
        resolver = workshop.resolver = Resolver(workshop.cache, copy, arguments)
        modules = resolver.modules()
        found = stale_dependencies(copy, modules, resolver, only)
        results, together, diff = list(map(listed, found)), None, b""
        if found and not only_list:
            printer.note(f"Found {count(len(found), 'upgrade')}; running the tests as they are")
            with open_project(
                copy, tool, Plugins(), Printer(printer.verbose, quiet=True)
            ) as project:
                trials = Trials(project, resolver, modules, found, Options(arguments, via_build))
                trials.start()
                if failing := len(trials.already_failing):
                    printer.warn(f"{count(failing, 'test')} already failed, and will not count")
                search, results = Search(found, trials.attempt), []
                printer.note(f"All at once: {(together := search.all_at_once()).verdict}")
                for each in search.one_by_one():
                    results.append(each)
                    verdict = each.trial and each.trial.verdict
                    printer.note(
                        f"[{len(results)}/{len(found)}] {each.name} {each.latest}: {verdict}"
                    )
                if patch:
                    diff = _diff(copy, trials.originals, trials.texts(search.safe_together()))
    document = upgrades_document(results, together)
    document |= {"patch": diff.decode(errors="replace")} if patch else {}
    form.show(upgrades_page(results, together), document, aside=patch)
    if patch and not form.as_json:
        click.echo(diff, nl=False)
    broken = any(each.trial and each.trial.is_broken for each in results)
    return Exit.TESTS_FAILED if broken or (together and together.is_broken) else Exit.OK


def _diff(root: str, before: dict[str, bytes], after: dict[str, bytes]) -> bytes:
    lines: list[bytes] = []
    for file in before:
        name = os.fsencode(Path(file).relative_to(root).as_posix())
        old, new = (io.BytesIO(each[file]).readlines() for each in (before, after))
        names = (b"a/" + name + b"\t" * (b" " in name), b"b/" + name + b"\t" * (b" " in name))
        lines += difflib.diff_bytes(difflib.unified_diff, old, new, *names)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
