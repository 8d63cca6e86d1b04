"""Lets the JIT see javac and ASM at work before the first edit."""

import os
import time
from pathlib import Path

from finerts.build.direct.javac import Job, all_sources, run_javac
from finerts.build.model import BuildModel
from finerts.bytecode import jvm
from finerts.workspace.summaries import Summaries

_SECONDS = 1.5


def warm_up(model: BuildModel, summaries: Summaries, scratch: str) -> None:
    """Compiles the sources that were edited last, one by one, and throws the classes away."""
    deadline, folder = time.monotonic() + _SECONDS, os.path.join(scratch, "classes")
    if jvm.start(model.jdk) != model.jdk:
        return
    steps = {path: s for s in model.compiles if not s.needs_build for path in all_sources(s)}
    for path in sorted(steps, key=os.path.getmtime, reverse=True):
        if time.monotonic() > deadline:
            return
        run_javac(Job(steps[path], [path], folder))
        for made in Path(folder).rglob("*.class"):
            summaries.of_bytes(made.stem, made.read_bytes())
