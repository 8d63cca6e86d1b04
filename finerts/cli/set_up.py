"""The commands that put finerts into a build or a shell."""

import difflib
import os

import click
from click.shell_completion import get_completion_class

from finerts.build import installation
from finerts.cli.common import here, json_option, tool_option
from finerts.report.printer import Printer
from finerts.shipped import INSTALLED


@click.command()
@click.option("--remove", is_flag=True, help="Undo it.")
@json_option
@tool_option
def init(remove: bool, as_json: bool) -> None:
    """Make plain `mvn test` or `gradle test` select and record too."""
    (root, tool, _), printer = here(), Printer()
    edit = (installation.remove if remove else installation.install)(root, tool.name)
    before, after = (text.encode("latin-1").decode(errors="replace") for text in edit[1:])
    lines = difflib.unified_diff(
        before.splitlines(),
        after.splitlines(),
        f"a/{edit.name}",
        f"b/{edit.name}",
        lineterm="",
        n=1,
    )
    if as_json:
        printer.document({"file": edit.name, "diff": "\n".join(lines)})
    elif before != after:
        printer.data("\n".join(lines))
    printer.note(
        f"Plain {tool.name} runs all tests"
        if remove
        else f"Plain {tool.name} now selects tests, for as long as `{INSTALLED}/` is there."
        " Git ignores that folder, so each checkout needs its own `finerts init`."
    )


@click.command(hidden=True)
@click.argument("tool")
@click.argument("root")
@click.argument("channel")
def serve(tool: str, root: str, channel: str) -> None:
    """What a build starts after `finerts init`."""
    from finerts.engine import serving

    serving.serve(tool, os.path.realpath(root), channel)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes finerts's commands in SHELL."""
    if script := get_completion_class(shell):
        Printer().data(
            script(context.find_root().command, {}, "finerts", "_FINERTS_COMPLETE").source()
        )
