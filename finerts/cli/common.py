"""What the commands share: options, and opening the project."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from finerts.build.tool import BuildTool, find_project
from finerts.engine.plugins import Plugins
from finerts.engine.project import Project, open_project
from finerts.report.printer import Printer

Command = TypeVar("Command", bound=Callable[..., Any])
_TOOL = "finerts.build-tool"

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
tool_option = click.option(
    "--build-tool",
    metavar="NAME",
    expose_value=False,
    callback=lambda context, _, name: context.meta.update({_TOOL: name}),
    help="maven or gradle, for a project that has both.",
)


def output_options(command: Command) -> Command:
    for option in (
        click.argument("build_arguments", nargs=-1, metavar="[-- BUILD_ARGUMENTS]"),
        click.option("-q", "--quiet", is_flag=True, help="Show only failures and the result."),
        click.option("-v", "--verbose", is_flag=True, help="Show the build's own output."),
        json_option,
        tool_option,
    ):
        command = option(command)
    return command


def is_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


direct_option = click.option(
    "--via-build/--direct",
    default=is_ci,
    help="Always go through Maven, as is the default where CI is set; or only when needed.",
)


def build_options(command: Command) -> Command:
    """The options of every command that compiles the project."""
    return direct_option(output_options(command))


def here() -> tuple[str, BuildTool, Plugins]:
    """The root of the project that the command was given in."""
    plugins, context = Plugins(), click.get_current_context(silent=True)
    wanted = context.meta.get(_TOOL) if context else ""
    return (*find_project(os.getcwd(), plugins.build_tools, wanted or ""), plugins)


@contextmanager
def this_project(verbose: bool, quiet: bool, read_only: bool = False) -> Iterator[Project]:
    with open_project(*here(), Printer(verbose, quiet), read_only=read_only) as project:
        yield project
