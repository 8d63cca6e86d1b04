"""What the commands share: options, and opening the project."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from finerts.build.maven.command import require_root
from finerts.engine.project import Project, open_project
from finerts.report.printer import Printer

Command = TypeVar("Command", bound=Callable[..., Any])


def output_options(command: Command) -> Command:
    for option in (
        click.argument("build_arguments", nargs=-1, metavar="[-- BUILD_ARGUMENTS]"),
        click.option("-q", "--quiet", is_flag=True, help="Show only failures and the result."),
        click.option("-v", "--verbose", is_flag=True, help="Show the build's own output."),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON document."),
    ):
        command = option(command)
    return command


def build_options(command: Command) -> Command:
    """The options of every command that compiles the project."""
    return click.option(
        "--via-build/--direct",
        default=lambda: os.environ.get("CI", "").lower() not in ("", "0", "false"),
        help="Always go through Maven, as is the default where CI is set; or only when needed.",
    )(output_options(command))


@contextmanager
def this_project(verbose: bool, quiet: bool) -> Iterator[Project]:
    with open_project(require_root(os.getcwd()), Printer(verbose, quiet)) as project:
        yield project
