"""Times `finerts usage`, and checks libraries against themselves.

    python benchmarks/usage.py speed LIBRARY CLIENTS FOLDER 'pkg.Class#method(I)V'
    python benchmarks/usage.py alarms FOLDER

`speed` mines a list of clients, generates tests, and checks a copy of the library in which one
branch of one method is negated. `alarms` mines the clients in alarms.toml, and tries
every pattern of a version against that same version, three times.
"""

import json
import random
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from downstream import with_fault

from finerts.bytecode import jvm
from finerts.ecosystem.workshop import open_workshop
from finerts.facts.artifacts import coordinates


def usage(folder: Path, *words: str) -> tuple[float, Any]:
    command, start = (
        ["finerts", "usage", *words, "--folder", str(folder), "--json", "-q"],
        time.time(),
    )
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return time.time() - start, json.loads(done.stdout)


def speed(library: str, clients: str, folder: str, method: str) -> None:
    seconds, mined = usage(Path(folder), "mine", "--library", library, "--clients", clients)
    print(f"mine: {seconds:.1f} s, {len(mined['clients'])} clients, dropped {mined['dropped']}")
    seconds, made = usage(Path(folder), "generate")
    covered = made["patterns"] - len(made["untested"])
    print(
        f"generate: {seconds:.1f} s, {made['tests']} tests, {covered}/{made['patterns']} patterns"
    )
    owner, key = method.split("#")
    with (
        open_workshop() as workshop,
        zipfile.ZipFile(workshop.resolver.file(coordinates(library))) as old,
    ):
        jvm.start(workshop.jdk)
        with zipfile.ZipFile(faulty := Path(folder, "faulty.jar"), "w") as new:
            for name in old.namelist():
                is_it = name == owner.replace(".", "/") + ".class"
                new.writestr(
                    name,
                    with_fault(old.read(name), key, random.Random(1)) if is_it else old.read(name),
                )
    seconds, found = usage(Path(folder), "check", "--old", library, "--new", str(faulty))
    print(f"check: {seconds:.1f} s, {len(found['breaks'])} breaks in {found['cases']} cases")


def alarms(folder: str) -> None:
    listed = tomllib.loads(Path(__file__).with_name("alarms.toml").read_text("utf-8"))
    for library, clients in listed.items():
        own = Path(folder, coordinates(library).name)
        usage(own, "mine", "--library", library, *(f"--client={each}" for each in clients))
        for _ in range(3):
            seconds, found = usage(own, "check", "--old", library, "--new", library, "--all")
            members = [each["member"] for each in found["breaks"] + found["links"]]
            print(
                library, found["patterns"], found["cases"], f"{seconds:.0f} s", members, flush=True
            )


if __name__ == "__main__":
    {"speed": speed, "alarms": alarms}[sys.argv[1]](*sys.argv[2:])
