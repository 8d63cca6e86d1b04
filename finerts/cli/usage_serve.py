"""`finerts usage serve`."""

import os
import sqlite3
import threading
from pathlib import Path

import click
from platformdirs import user_state_dir

from finerts.build.sandbox import why_not_isolated
from finerts.errors import UsageError
from finerts.report.printer import Printer
from finerts.textfiles import text_of

_SECRET = "FINERTS_WEBHOOK_SECRET"


@click.command()
@click.option("--app-id", required=True, help="The GitHub App's id, or its client id.")
@click.option("--key", required=True, type=click.Path(dir_okay=False), help="Its private key.")
@click.option("--host", default="127.0.0.1")
@click.option("--port", type=click.IntRange(0, 65535), default=8080)
@click.option(
    "--state", type=click.Path(file_okay=False, path_type=Path), help="The queue's folder."
)
def serve(app_id: str, key: str, host: str, port: int, state: Path | None) -> None:
    """Check each pull request, as a GitHub App. FINERTS_WEBHOOK_SECRET must be set."""
    if not (secret := os.environ.pop(_SECRET, "")).strip():
        raise UsageError("will not start without a webhook secret", hint=f"set {_SECRET}")
    if "PRIVATE KEY-----" not in (pem := text_of(key)):
        raise UsageError(f"cannot read `{key}`", "it is not a private key in PEM form")
    if reason := why_not_isolated():
        raise UsageError("will not build pull requests without a sandbox", reason)
    from finerts.usage.github import app, webhooks
    from finerts.usage.github.queue import Queue

    folder, printer = state or Path(user_state_dir("finerts", appauthor=False)), Printer()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        queue = Queue(str(folder / "jobs.db"))
        server = webhooks.server(host, port, secret, queue)
    except sqlite3.DatabaseError as error:
        raise UsageError(f"cannot use the queue in `{folder}`", str(error)) from error
    except OSError as error:
        raise UsageError(f"cannot listen on `{host}:{port}`", str(error)) from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
    printer.say(f"Listening on {host}:{server.server_port}")
    app.work(queue, app_id, pem, printer)
