"""Owns both streams: data goes to standard output, commentary to standard error."""

import json
import os
import sys
import time

import click

from finerts.errors import FinertsError

_PLAIN_PROGRESS_SECONDS = 10


class Printer:
    def __init__(self, verbose: bool = False, quiet: bool = False) -> None:
        self.verbose, self._quiet = verbose, quiet
        self._colour = False if os.environ.get("NO_COLOR") else None
        self._live = sys.stderr.isatty() and not verbose and not os.environ.get("CI")
        self._has_progress = False
        self._last_progress = time.monotonic()
        self._warned: set[str] = set()

    def data(self, text: str) -> None:
        click.echo(text)

    def document(self, content: dict[str, object]) -> None:
        self.data(json.dumps({"format": 1, **content}, indent=2))

    def say(self, text: str, colour: str | None = None) -> None:
        """Commentary that `--quiet` keeps."""
        if self._has_progress:
            click.echo("\r\x1b[K", nl=False, err=True, color=True)
            self._has_progress = False
        click.secho(text, err=True, fg=colour, color=self._colour)

    def note(self, text: str) -> None:
        if not self._quiet:
            self.say(text)

    def warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.say(f"warning: {text}", "yellow")

    def error(self, error: FinertsError) -> None:
        self.say(f"error: {error.what}", "red")
        if error.cause:
            self.say("  cause: " + error.cause.replace("\n", "\n    "))
        if error.hint:
            self.say(f"\nhint: {error.hint}", "cyan")

    def echo(self, output: bytes) -> None:
        """The build's own output."""
        if self.verbose:
            click.echo(output, nl=False, err=True)

    def progress(self, done: int, expected: int, failed: list[str]) -> None:
        if self._quiet or self.verbose:
            return
        text = f"Running tests: {done:,}" + (f" of {expected:,}" if expected >= done > 0 else "")
        text += (
            f", {len(failed):,} failed, first {failed[0].rpartition('.')[2][:40]}" if failed else ""
        )
        if self._live:
            click.echo(f"\r\x1b[K{text}", nl=False, err=True, color=True)
            self._has_progress = True
        elif time.monotonic() - self._last_progress > _PLAIN_PROGRESS_SECONDS and done:
            self._last_progress = time.monotonic()
            self.say(text)
