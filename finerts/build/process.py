"""Runs a child that may ask questions, and leaves nothing of it behind."""

import contextlib
import math
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import IO

from finerts.errors import BuildError

_QUESTION = b"[finerts:message]\n"
_KEPT_BYTES = 1 << 20


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    folder: str
    environment: Mapping[str, str]


@dataclass(frozen=True)
class Exited:
    status: int
    output: str
    """The end of what it printed."""


class Child:
    """Closing its standard input, as the death of this process does, makes our children exit."""

    def __init__(self, command: Command, answers: bool = True, pause: float = 0.1) -> None:
        """Without `answers` its input is empty. `pause` is the longest between two ticks."""
        self._pause = pause
        try:
            self._process = subprocess.Popen(
                command.arguments,
                cwd=command.folder,
                env=command.environment,
                stdin=subprocess.PIPE if answers else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            raise BuildError(f"cannot start `{command.arguments[0]}`", str(error)) from error
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._pump, args=[self._process.stdout], daemon=True).start()

    def _pump(self, output: IO[bytes]) -> None:
        with output:
            while chunk := output.read(1 << 16):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def tell(self, line: str) -> None:
        if self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.write(line.encode("ascii") + b"\n")

    def follow(
        self, answer: Callable[[], str], echo: Callable[[bytes], None], tick: Callable[[], None]
    ) -> Exited:
        """Until it exits. `tick` is called now and then, and after every answer."""
        output = bytearray()
        try:
            tick()
            while (chunk := self._next(tick)) != b"":
                echo(chunk.replace(_QUESTION, b""))
                start = max(0, len(output) - len(_QUESTION))
                output += chunk
                if (found := output.find(_QUESTION, start)) >= 0:
                    del output[found : found + len(_QUESTION)]
                    self.tell(answer())
                if len(output) > 2 * _KEPT_BYTES:
                    del output[:_KEPT_BYTES]
                tick()
            return Exited(self._process.wait(), output.decode(errors="replace"))
        finally:
            self.stop()

    def wait(self, seconds: float = math.inf, gave_up: Callable[[], bool] = bool) -> Exited:
        """For a child that asks nothing. Ends it with a `TimeoutError` when either says so."""
        deadline = time.monotonic() + seconds

        def tick() -> None:
            if gave_up() or time.monotonic() > deadline:
                raise TimeoutError("it took too long")

        return self.follow(lambda: "", lambda _: None, tick)

    def until_asked(self) -> Exited | None:
        """None once it asks, and it is then left running."""
        output = bytearray()
        while chunk := self._next(lambda: None):
            output += chunk
            if output.find(_QUESTION, max(0, len(output) - len(chunk) - len(_QUESTION))) >= 0:
                return None
        return Exited(self._process.wait(), output.decode(errors="replace"))

    def _next(self, tick: Callable[[], None]) -> bytes:
        while True:
            # A daemon that the child started can hold the pipe open after it has gone.
            gone = self._process.poll() is not None
            try:
                return self._chunks.get(timeout=self._pause)
            except queue.Empty:
                if gone:
                    return b""
                tick()

    def is_running(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """For a child that has done nothing worth keeping."""
        self._process.kill()
        self._process.wait()
        self.stop()

    def stop(self) -> None:
        if self._process.poll() is None:
            if os.name == "nt":
                kill = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(kill, capture_output=True, check=False)
            else:
                # First politely, so that shutdown hooks can keep what the tests have shown.
                for sent in (signal.SIGTERM, signal.SIGKILL):
                    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                        os.killpg(self._process.pid, sent)
                        self._process.wait(3)
            self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()
