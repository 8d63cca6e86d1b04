"""Compares `finerts upgrades` with running the full suite for each upgrade.

    python benchmarks/upgrades.py CHECKOUT SCRATCH [-- MAVEN_ARGS]

The baseline makes the same kinds of trial, each by `mvn test` in a clean copy. Run it twice: the
first run downloads.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from finerts.build.maven.command import plain_command
from finerts.build.reports import read_cases
from finerts.ecosystem.upgrades.poms import edited
from finerts.ecosystem.upgrades.search import Choice, Search
from finerts.ecosystem.upgrades.stale import stale_dependencies
from finerts.ecosystem.workshop import open_workshop
from finerts.facts import ecosystem as verdicts
from finerts.facts.ecosystem import Finding, Trial
from finerts.history.replay import built_reports


class FullSuite:
    def __init__(self, root: Path, arguments: list[str]) -> None:
        self.root, self.arguments = root, [*arguments, "-Dmaven.test.failure.ignore=true"]
        self.poms = {str(path): path.read_bytes() for path in root.rglob("pom.xml")}
        self.failing: set[str] = set()
        self.failing = {each.test for each in self.attempt([]).findings}

    def attempt(self, choice: Choice) -> Trial:
        for file, data in edited(self.poms, [(p, v) for u, v in choice for p in u.places]).items():
            Path(file).write_bytes(data)
            shutil.rmtree(Path(file).with_name("target"), ignore_errors=True)
        words = plain_command(str(self.root), self.arguments).arguments
        done = subprocess.run(words, cwd=self.root, capture_output=True, check=False)
        cases = (
            case for report in built_reports(str(self.root)) for case in read_cases(str(report))
        )
        broken = {test for test, failed in cases if failed} - self.failing
        if broken:
            return Trial(verdicts.BREAKS_TESTS, 0, [Finding(test, "") for test in broken])
        if re.search(rb"Compilation (failure|error)", done.stdout):
            return Trial(verdicts.BREAKS_COMPILATION)
        return Trial(verdicts.BREAKS_BUILD if done.returncode else verdicts.SAFE)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("arguments", nargs="*", help="for Maven, after --")
    parser.add_argument("--only", action="append", default=[], metavar="PATTERN")
    options = parser.parse_intermixed_args()
    only = [f"--only={each}" for each in options.only]
    scratch, arguments = options.scratch.resolve(), options.arguments
    shutil.rmtree(scratch / "cache", ignore_errors=True)
    shutil.rmtree(copy := scratch / "full", ignore_errors=True)
    shutil.copytree(options.checkout, copy, ignore=shutil.ignore_patterns("target", ".mrts"))
    words, start = (
        ["finerts", "upgrades", "--direct", "--json", *only, "--", *arguments],
        time.time(),
    )
    environment = os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}
    done = subprocess.run(words, cwd=copy, env=environment, stdout=subprocess.PIPE, check=False)
    (scratch / "upgrades.json").write_bytes(done.stdout)
    print(f"finerts: {time.time() - start:.0f} s", flush=True)
    with open_workshop(str(copy), arguments) as workshop:
        found = stale_dependencies(
            str(copy), workshop.resolver.modules(), workshop.resolver, options.only
        )
    start = time.time()
    search = Search(found, FullSuite(copy, arguments).attempt)
    ours = json.loads(done.stdout)
    print("all at once:", search.all_at_once().verdict, "/", ours["all_at_once"]["verdict"])
    for theirs, mine in zip(search.one_by_one(), ours["upgrades"], strict=True):
        tests = {each["test"] for each in mine["findings"]} ^ {
            e.test for e in theirs.trial.findings
        }
        print(theirs.name, theirs.trial.verdict, theirs.newest_passing, end=" / ")
        print(
            mine["verdict"],
            mine["newest_passing"],
            f"ran {mine['ran']}",
            sorted(tests)[:3],
            flush=True,
        )
    print(f"full suite: {time.time() - start:.0f} s")


if __name__ == "__main__":
    main()
