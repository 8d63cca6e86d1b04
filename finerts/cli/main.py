"""The entry point, and the one place where an error becomes a message and an exit status."""

import gc
import importlib
import os
import signal
import sys

import click

from finerts.errors import BuildError, Exit, FinertsError
from finerts.report.printer import Printer

_MODULES = {
    "run": "run",
    "select": "ask",
    "why": "ask",
    "diff": "ask",
    "impacted": "ask",
    "export": "ask",
    "replay": "replay",
    "upgrades": "upgrades",
    "downstream": "downstream",
    "usage": "usage",
    "report": "store",
    "merge": "store",
    "clean": "store",
    "init": "set_up",
    "serve": "set_up",
    "completion": "set_up",
}


class _Commands(click.Group):
    """Imports only the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"finerts.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="finerts", message="finerts %(version)s")
def finerts() -> None:
    """Run only the JVM tests that a change can affect."""


def _status() -> int:
    try:
        return int(finerts(prog_name="finerts", standalone_mode=False) or Exit.OK)
    except click.ClickException as error:
        error.show()
        if isinstance(error, click.NoSuchOption):
            Printer().say("\nhint: put the build's options after `--`", "cyan")
        return Exit.USAGE
    except click.Abort:
        Printer().say("Interrupted")
        return Exit.INTERRUPTED
    except FinertsError as error:
        Printer().error(error)
        return error.status
    except OSError as error:
        Printer().error(BuildError("cannot read or write a file", str(error)))
        return Exit.BUILD_FAILED
    except Exception:
        import traceback

        traceback.print_exc()
        Printer().error(FinertsError("finerts has a fault", hint="please report the lines above"))
        return Exit.FAULT


def main() -> None:
    # A run makes millions of objects, and few cycles but those that hold a finished task.
    gc.set_threshold(500_000, 2, 2)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    status = _status()
    sys.stdout.flush()
    sys.stderr.flush()
    # Everything is saved and closed. Taking the heap and the JVM apart would only cost time.
    os._exit(status)
