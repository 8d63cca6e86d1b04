"""What the commands for a library's maintainer share: its versions, and its clients."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from finerts.build.maven.command import Maven
from finerts.cli.common import Command, here
from finerts.ecosystem.clients import MOST_CLIENTS
from finerts.ecosystem.versions import WORKING_TREE, Versions
from finerts.ecosystem.workshop import Workshop, open_workshop
from finerts.errors import UsageError
from finerts.report.printer import Printer

unsandboxed_option = click.option(
    "--unsandboxed", is_flag=True, help="Run strangers' code even where it cannot be isolated."
)


def version_options(command: Command) -> Command:
    what = "Coordinates, a jar or a git revision."
    command = click.option(
        "--new", metavar="B", default=WORKING_TREE, help=f"{what} By default, the working tree."
    )(command)
    return click.option("--old", metavar="A", required=True, help=what)(command)


def client_options(command: Command) -> Command:
    for option in (
        unsandboxed_option,
        click.option(
            "--max-clients",
            type=click.IntRange(1, MOST_CLIENTS),
            default=100,
            show_default=True,
            metavar="N",
            help="The most that each source adds.",
        ),
        click.option("--clients", "files", multiple=True, metavar="FILE", help="One a line."),
        click.option("--client", "names", multiple=True, help="Coordinates, or a path."),
    ):
        command = option(command)
    return command


@contextmanager
def library_work(
    arguments: tuple[str, ...], printer: Printer
) -> Iterator[tuple[Workshop, Versions]]:
    """In a Maven project, its wrapper, settings and repositories resolve the artifacts."""
    try:
        root, tool, _ = here()
    except UsageError:
        root, tool = "", Maven()
    is_maven = isinstance(tool, Maven)
    with open_workshop(root * is_maven, arguments if is_maven else ()) as workshop:
        yield workshop, Versions(workshop, here, list(arguments), printer)
