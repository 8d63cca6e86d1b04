"""How many real behavioural breaks `finerts usage check` finds, given one ordinary client each.

    python benchmarks/breaks.py [--published] [NAME ...]

The cases are in breaks.toml. With `--published`, real clients stand in for the ordinary one.
Each test that is reported is compiled, and run on both versions.
"""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from finerts.cli.library import library_work
from finerts.report.printer import Printer
from finerts.usage.testing.junit import failures

CLIENT = (
    "public class Client {{ Object use(String text, java.io.File file) throws Exception {{ {} }} }}"
)


def finerts(folder: str, *words: str) -> Any:
    command = ["finerts", "usage", *words, "--json", "-q"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout)


def main() -> None:
    cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    found = 0
    published = "--published" in sys.argv
    cases = {name: each for name, each in cases.items() if "published" in each or not published}
    for name in sys.argv[1 + published :] or cases:
        clients = [
            f"--client={each}" for each in (cases[name]["published"] if published else ["client"])
        ]
        artifact, *versions = cases[name]["library"]
        with (
            tempfile.TemporaryDirectory() as folder,
            library_work((), Printer()) as (workshop, finder),
        ):
            old, new = finder.named([f"{artifact}:{each}" for each in versions])
            Path(folder, "Client.java").write_text(CLIENT.format(cases[name]["client"]), "utf-8")
            javac = ["javac", "-nowarn", "-encoding", "UTF-8", "-cp", old.jars[0], "-d", "client"]
            subprocess.run([*javac, "Client.java"], cwd=folder, check=True, capture_output=True)
            finerts(folder, "mine", "--library", old.name, *clients)
            breaks = finerts(folder, "check", "--old", old.name, "--new", new.name)["breaks"]
            tests = {re.findall(r"^class (\S+)", each["test"], re.M)[0]: each for each in breaks}
            sources = {its: each["test"] for its, each in tests.items()}
            failing = [
                {its for its, _ in failures(sources, v, workshop)} for v in (old, new) if tests
            ]
        lines = {
            its: "{member} {old} {new}\n    {statements}".format(**each)
            for its, each in tests.items()
        }
        real = failing[1] - failing[0] if tests else set()
        is_found = any(re.search(cases[name]["shows"], lines[its], re.S) for its in real)
        found += is_found
        print(
            name, "found" if is_found else "NOT FOUND", f"({len(real)} of {len(tests)} tests hold)"
        )
        print("".join(f"  {line[:600]}\n" for line in lines.values()), end="", flush=True)
    print(f"found {found}")


if __name__ == "__main__":
    main()
