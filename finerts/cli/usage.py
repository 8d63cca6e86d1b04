"""`finerts usage` and its commands."""

import os
import re
from pathlib import Path
from typing import Any

import click

from finerts.cli import library
from finerts.cli.common import Command, here, output_options
from finerts.cli.pages import Form, form_options
from finerts.cli.usage_serve import serve
from finerts.ecosystem.clients import ECOSYSTEMS, ECOSYSTEMS_CREDIT, named_clients
from finerts.errors import Exit, UsageError
from finerts.report.pages import as_markdown
from finerts.report.printer import Printer
from finerts.report.usage import check_page, patterns_page
from finerts.report.words import count
from finerts.usage.check import Check
from finerts.usage.folder import ACCEPTED, NAME, OPTED_OUT, Folder
from finerts.usage.generate import generated
from finerts.usage.github.actions import publish
from finerts.usage.mine import mined
from finerts.usage.mining.sources import Sources
from finerts.usage.sources import pattern_source
from finerts.usage.stages import stages

_SHOWN, _LONGEST = 10, 25


@click.group(commands=[serve], context_settings={"show_default": True})
def usage() -> None:
    """Turn clients' use of a library into regression tests."""


def _folder(_context: click.Context, _option: click.Parameter, path: Path | None) -> Folder:
    try:
        return Folder(path or Path(os.path.relpath(here()[0]), NAME))
    except UsageError:
        return Folder(Path(NAME))


def _folder_option(command: Command) -> Command:
    where = click.Path(file_okay=False, path_type=Path)
    text = f"Where patterns and tests are kept. By default, {NAME} in the project."
    return click.option("--folder", type=where, callback=_folder, help=text)(command)


@usage.command()
@click.option(
    "--library", "name", required=True, metavar="G:A:V", help="Or a jar, or a git revision."
)
@library.client_options
@click.option("--discover", multiple=True, metavar="SOURCE", help="local, ecosyste.ms or github.")
@click.option("--miner", default="ccspan", help="ccspan, prefixspan or spam.")
@click.option(
    "--min-support",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="The fewest clients that use a pattern.",
)
@click.option(
    "--max-length",
    type=click.IntRange(1, _LONGEST),
    default=6,
    metavar="N",
    help="The most calls in a pattern.",
)
@_folder_option
@form_options
def mine(
    name: str,
    names: tuple[str, ...],
    files: tuple[str, ...],
    max_clients: int,
    unsandboxed: bool,
    discover: tuple[str, ...],
    miner: str,
    min_support: int,
    max_length: int,
    folder: Folder,
    form: Form,
    build_arguments: tuple[str, ...],
) -> None:
    """Find the patterns in which clients call a library."""
    printer = form.printer
    if not (algorithm := stages().finerts_usage_miner(name=miner)):
        raise UsageError(f"there is no miner `{miner}`", hint="use ccspan, prefixspan or spam")
    clients = named_clients(names, files, needed=not discover)
    with library.library_work(build_arguments, printer) as (workshop, finder):
        (version,) = finder.named([name])
        sources = Sources(version, workshop, printer)
        sources.add(clients[:max_clients])
        if len(clients) > max_clients:
            printer.warn(f"read only the first {max_clients} clients, as `--max-clients` says")
        for source in discover:
            sources.discover(source, max_clients, not unsandboxed)
        printer.note(f"Reading {count(len(sources.jars), 'client')}")
        found, api, dropped = mined(
            version, sources.jars, algorithm, min_support, max_length, workshop
        )
        shown = [(each, pattern_source(api, each)) for each in found.patterns]
    if not shown:
        cause = (
            "no client calls it" if min_support == 1 else f"no {min_support} clients call it alike"
        )
        raise UsageError(f"found no pattern of `{name}`", cause)
    folder.save(found)
    title = f"Mined {count(len(shown), 'pattern')} from {count(len(found.clients), 'client')}"
    credit = [ECOSYSTEMS_CREDIT] * (ECOSYSTEMS in discover)
    whole = patterns_page(title, shown, len(found.clients))
    folder.write("patterns.md", as_markdown(whole._replace(parts=[*credit, *whole.parts])))
    for reason, number in dropped.most_common():
        printer.note(f"Dropped {count(number, 'pattern')}: {reason}")
    patterns = [{"java": source, "support": len(p.uses), "uses": p.uses} for p, source in shown]
    brief = patterns_page(f"{title}; `{folder.path / 'patterns.md'}` shows all", shown[:_SHOWN], 3)
    document: dict[str, object] = {
        "library": name,
        "clients": found.clients,
        "patterns": patterns,
        "dropped": dropped,
    }
    form.show(whole if form.markdown or form.html or printer.verbose else brief, document)


@usage.command()
@click.option(
    "--library",
    "name",
    metavar="VERSION",
    help="What the tests are to pass on. By default, what was mined.",
)
@_folder_option
@output_options
def generate(
    name: str | None,
    folder: Folder,
    as_json: bool,
    verbose: bool,
    quiet: bool,
    build_arguments: tuple[str, ...],
) -> None:
    """Write JUnit 5 tests of the patterns."""
    found, printer = folder.load(), Printer(verbose, quiet)
    with library.library_work(build_arguments, printer) as (workshop, finder):
        tests = generated(
            found.patterns, finder.named([name or found.library])[0], folder, workshop
        )
    covered = {id(each.pattern) for each in tests}
    untested = [
        " ".join(s.member.shown for s in p.steps) for p in found.patterns if id(p) not in covered
    ]
    if as_json:
        printer.document(
            {"tests": len(tests), "patterns": len(found.patterns), "untested": untested}
        )
    of = f"{len(covered):,} of {count(len(found.patterns), 'pattern')}"
    printer.say(f"Wrote {count(len(tests), 'test')} of {of} to `{folder.path / 'tests'}`", "green")


@usage.command()
@library.version_options
@click.option("--all", "everything", is_flag=True, help="Try every pattern, affected or not.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each break's test, and drafts of notices to clients, here.",
)
@_folder_option
@form_options
def check(
    old: str,
    new: str,
    everything: bool,
    out: Path | None,
    folder: Folder,
    form: Form,
    build_arguments: tuple[str, ...],
) -> Exit:
    """Look for inputs on which the patterns behave otherwise in B than in A."""
    printer = form.printer
    found, accepted, opted_out = folder.load(), folder.listed(ACCEPTED), folder.listed(OPTED_OUT)
    with library.library_work(build_arguments, printer) as (workshop, finder):
        before, after = finder.named([old, new])
        kept = folder.cases(found.patterns)
        document = Check(found, before, after, kept, accepted, everything).document(workshop)
    form.show(check_page(document), document)
    if out:
        _write_out(Folder(out), document, list(opted_out.values()))
        printer.note(f"Wrote the tests, and drafts of notices, to `{out}`. Nothing was sent.")
    publish(document, printer)
    return Exit.TESTS_FAILED if document["breaks"] or document["links"] else Exit.OK


def _write_out(out: Folder, check: dict[str, Any], opted_out: list[re.Pattern[str]]) -> None:
    classes = {re.findall(r"^class (\S+)", e["test"], re.M)[0]: e["test"] for e in check["breaks"]}
    out.replace_tests("usage", classes)
    for client in {
        name for key in ("breaks", "links") for e in check[key] for name in e["clients"]
    }:
        file = "notices/{}.md".format(re.sub(r"[^\w.-]|^\.", "_", client)[-200:])
        if any(
            each.fullmatch(n) for each in opted_out for n in (client, client.rpartition(":")[0])
        ):
            (out.path / file).unlink(missing_ok=True)
        else:
            own = {
                key: [e for e in check[key] if client in e["clients"]]
                for key in ("breaks", "links")
            }
            out.write(file, stages().finerts_usage_notice(client=client, check=check | own))
