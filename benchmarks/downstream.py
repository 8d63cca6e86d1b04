"""Compares `finerts downstream` with running all of the clients' tests, release by release.

    python benchmarks/downstream.py OLD NEW CLIENTS SCRATCH [--faults 4]

After the real steps, faults are seeded into each release, and both run again. A fault negates one
branch of a method that a client names. The same command resumes.
"""

import argparse
import json
import os
import random
import subprocess
import time
import zipfile
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

from finerts.bytecode import jvm
from finerts.cli.library import library_work
from finerts.ecosystem.workshop import Workshop
from finerts.facts.artifacts import coordinates
from finerts.facts.ecosystem import REGRESSED, UNLINKED
from finerts.report.printer import Printer
from finerts.textfiles import listed_in

IFEQ, IF_ACMPNE, IFNULL, IFNONNULL = 153, 166, 198, 199


def named_methods(workshop: Workshop, jar: str, clients: list[str]) -> list[tuple[str, str]]:
    packages, found = workshop.library(jar).packages, set()
    for path in (workshop.resolver.file(coordinates(client)) for client in clients):
        program = workshop.program([path, jar])
        for name in workshop.users(path, packages):
            references = (
                r for key in program.summary(name).members for r in program.references(name, key)
            )
            found.update((owner, key) for _, owner, key in references if "(" in key)
    return sorted(each for each in found if each[0] in workshop.roots.at(jar).classes)


def with_fault(data: bytes, key: str, choose: random.Random) -> bytes | None:
    node = jvm.java_class("io.finerts.asm.tree.ClassNode")()
    jvm.java_class("io.finerts.asm.ClassReader")(data, 0, len(data)).accept(node, 0)
    code = (i for m in node.methods if f"{m.name}{m.desc}" == key for i in m.instructions.toArray())
    jumps = [i for i in code if IFEQ <= i.getOpcode() <= IF_ACMPNE or i.getOpcode() >= IFNULL]
    if not jumps:
        return None
    opcode = (jump := choose.choice(jumps)).getOpcode()
    jump.setOpcode(opcode ^ 1 if opcode >= IFNULL else ((opcode + 1) ^ 1) - 1)
    node.accept(writer := jvm.java_class("io.finerts.asm.ClassWriter")(0))
    return bytes(writer.toByteArray())


def seed(jar: str, methods: list[tuple[str, str]], faults: int, out: Path) -> None:
    with zipfile.ZipFile(jar) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    choose = random.Random(out.name)
    for owner, key in choose.sample(methods, len(methods)):
        entry = owner.replace(".", "/") + ".class"
        if faults and (changed := with_fault(entries[entry], key, choose)):
            entries[entry], faults = changed, faults - 1
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data)


def downstream(old: str, new: str, options: argparse.Namespace, *words: str) -> Any:
    saved = options.scratch / f"{old}-{Path(new).name}{''.join(words)}.json".replace(":", "_")
    if not saved.exists():
        command = ["finerts", "downstream", "--old", old, "--new", new, "--json", "-q", *words]
        command += ["--clients", options.clients, "--jobs", str(options.jobs)]
        environment = os.environ | {"XDG_CACHE_HOME": str(options.scratch.resolve() / "cache")}
        start = time.perf_counter()
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
        saved.write_text(
            json.dumps(json.loads(done.stdout) | {"wall": time.perf_counter() - start})
        )
    return json.loads(saved.read_text())


def breaks(result: Any) -> set[tuple[str, str]]:
    findings = ((each["client"], f) for each in result["clients"] for f in each["findings"])
    return {(client, f["test"]) for client, f in findings if f["verdict"] in (REGRESSED, UNLINKED)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("old", "new", "clients"):
        parser.add_argument(name)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--faults", type=int, default=4)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    steps = []
    with library_work((), Printer()) as (workshop, finder):
        jvm.start(workshop.jdk)
        for old, new in pairwise(finder.named(finder.between(options.old, options.new))):
            faulty = options.scratch / f"faulty-{coordinates(new.name).version}.jar"
            methods = named_methods(workshop, new.jars[0], listed_in(options.clients))
            seed(new.jars[0], methods, options.faults, faulty)
            steps += [("real", old.name, new.name), ("seeded", new.name, str(faulty))]
    steps.sort(key=lambda step: step[0])
    # A comparison records the old version, and runs nothing on the new.
    first = downstream(*steps[0][1:], options, "--compare")
    downstream(steps[0][1], steps[0][1], options, "--technique=JJ")
    print(
        f"recording: {first['wall']:.0f} s", [c["client"] for c in first["clients"] if c["error"]]
    )
    totals: dict[str, Counter[str]] = {"real": Counter(), "seeded": Counter()}
    for kind, old, new in steps:
        compared = downstream(old, new, options, "--compare")["clients"]
        ours, every = (downstream(old, new, options, f"--technique={t}") for t in ("finerts", "JJ"))
        found = sum((Counter(c["rates"][0]) for c in compared if c["rates"]), Counter())
        found.update({"seconds": round(ours["wall"], 1), "JJ seconds": round(every["wall"], 1)})
        found.update({"breaks": len(breaks(every)), "missed": len(breaks(every) - breaks(ours))})
        totals[kind].update(found)
        print(
            kind, Path(new).name, dict(found), sorted(breaks(every) ^ breaks(ours))[:5], flush=True
        )
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
