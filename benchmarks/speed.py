"""Times finerts beside plain Maven on a real project, each in its own copy of the checkout.

    python benchmarks/speed.py CHECKOUT [--edit FILE OLD NEW] [-- MAVEN_ARGS]

Both start with no build folder, and finerts with no store or cache. Run `mvn test` once before, so
that nothing is downloaded. With an edit, Maven is given exactly the tests that finerts selected.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from finerts.build.maven.command import plain_command
from finerts.build.reports import read_cases
from finerts.facts.names import split_test


def timed(words: list[str], root: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    environment = os.environ | {"XDG_CACHE_HOME": str(root.with_name("cache"))}
    start = time.perf_counter()
    done = subprocess.run(
        words, cwd=root, env=environment, capture_output=True, text=True, check=False
    )
    return time.perf_counter() - start, done


def maven(root: Path, arguments: list[str]) -> tuple[float, int]:
    seconds, done = timed(plain_command(str(root), arguments).arguments, root)
    return seconds, done.returncode


def finerts(root: Path, arguments: list[str]) -> tuple[float, Any]:
    seconds, done = timed(["finerts", "run", "--direct", "--json", "--", *arguments], root)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return seconds, json.loads(done.stdout)


def reported(root: Path) -> Counter[tuple[str, bool]]:
    return Counter(
        case for path in root.glob("**/*-reports/TEST-*.xml") for case in read_cases(str(path))
    )


def filter_for(result: Any) -> list[str]:
    methods = defaultdict(list)
    for class_name, method in (split_test(each["test"]) for each in result["selected"]):
        methods[class_name].append(method)
    tests = ",".join(f"{name}#{'+'.join(its)}" for name, its in methods.items())
    return [f"-Dtest={tests}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    parser.add_argument("arguments", nargs="*", help="for Maven, after --")
    parser.add_argument(
        "--edit", nargs=3, action="append", default=[], metavar=("FILE", "OLD", "NEW")
    )
    options = parser.parse_intermixed_args()
    arguments = options.arguments
    with tempfile.TemporaryDirectory(prefix="finerts-speed-") as scratch:
        plain, ours = (Path(scratch, name).resolve() for name in ("maven", "finerts"))
        for copy in (plain, ours):
            shutil.copytree(
                options.checkout, copy, ignore=shutil.ignore_patterns(".mrts", "target")
            )
        theirs, status = maven(plain, arguments)
        seconds, result = finerts(ours, arguments)
        same = "the same" if reported(plain) == reported(ours) else "DIFFERENT"
        print(f"full run: Maven {theirs:.1f}s (status {status}), finerts {seconds:.1f}s")
        print(f"  ratio {seconds / theirs:.2f}, {result['tests']}")
        print(f"  {reported(plain).total()} invocations, {same}")
        seconds, result = finerts(ours, arguments)
        print(
            f"no change: {seconds:.2f}s, mode {result['mode']}, {result['tests']['selected']} tests"
        )
        for name, old, new in options.edit:
            original = (ours / name).read_bytes()
            if original.count(old.encode()) != 1:
                raise SystemExit(f"`{old}` must occur once in {name}")
            for copy in (plain, ours):
                (copy / name).write_bytes(original.replace(old.encode(), new.encode()))
            seconds, result = finerts(ours, arguments)
            print(f"edit of {name}: {seconds:.2f}s, mode {result['mode']}, {result['tests']}")
            if result["selected"]:
                theirs, status = maven(plain, [*arguments, *filter_for(result)])
                print(f"  Maven: {theirs:.1f}s (status {status}), ratio {seconds / theirs:.2f}")
            for copy in (plain, ours):
                (copy / name).write_bytes(original)
            finerts(ours, arguments)


if __name__ == "__main__":
    main()
