"""Times finerts beside plain Maven on a real project, each in its own copy of the checkout.

    python benchmarks/speed.py CHECKOUT [--edit FILE OLD NEW] [-- MAVEN_ARGS]

Both start with no build folder, and finerts with no store or cache. Run `mvn test` once before, so
that nothing is downloaded. With an edit, Maven is given exactly the tests that finerts selected.
`{}` in NEW stands for a number that is new each time, so that no earlier result applies.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from finerts.build.maven.command import plain_command
from finerts.build.reports import read_cases
from finerts.facts.names import split_test


def environment(root: Path) -> dict[str, str]:
    return os.environ | {"XDG_CACHE_HOME": str(root.with_name("cache"))}


def timed(words: list[str], root: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run(
        words, cwd=root, env=environment(root), capture_output=True, text=True, check=False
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


def time_edits(
    plain: Path, ours: Path, arguments: list[str], edit: list[str], repeats: int
) -> None:
    name, old, new = edit
    original = (ours / name).read_bytes()
    if original.count(old.encode()) != 1:
        raise SystemExit(f"`{old}` must occur once in {name}")
    numbers = itertools.count(1000)

    def save(*copies: Path) -> None:
        text = original.replace(old.encode(), new.replace("{}", str(next(numbers))).encode())
        for copy in copies:
            (copy / name).write_bytes(text)

    direct, perfect, watched = [], [], []
    for _ in range(repeats):
        save(plain, ours)
        seconds, result = finerts(ours, arguments)
        direct.append(seconds)
        perfect.append(maven(plain, [*arguments, *filter_for(result)])[0])
    words = ["finerts", "run", "--direct", "--watch", "--", *arguments]
    with subprocess.Popen(
        words, cwd=ours, env=environment(ours), stderr=subprocess.PIPE, text=True
    ) as watcher:
        for _ in range(repeats):
            next(line for line in watcher.stderr if line.startswith("Watching"))
            time.sleep(2)
            start = time.perf_counter()
            save(ours)
            next(line for line in watcher.stderr if line.startswith("Ran "))
            watched.append(time.perf_counter() - start)
        watcher.terminate()
    theirs = median(perfect)
    print(f"edit of {name}: mode {result['mode']}, {result['tests']}, Maven {theirs:.2f}s")
    for label, times in (("finerts run", direct), ("--watch", watched)):
        print(f"  {label}: {median(times):.2f}s, {theirs / median(times):.1f} times as fast")
        print(f"    each: {' '.join(f'{each:.2f}' for each in times)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    parser.add_argument("arguments", nargs="*", help="for Maven, after --")
    parser.add_argument("--edit", nargs=3, metavar=("FILE", "OLD", "NEW"))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_intermixed_args()
    arguments, repeats = options.arguments, range(options.repeats)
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
        runs = [finerts(ours, arguments) for _ in repeats]
        seconds = median(each for each, _ in runs)
        theirs = median(maven(plain, [*arguments, "-DskipTests"])[0] for _ in repeats)
        print(f"no change: {seconds:.2f}s, modes {[result['mode'] for _, result in runs]}")
        print(f"  Maven with -DskipTests: {theirs:.2f}s, {theirs / seconds:.0f} times as long")
        if options.edit:
            time_edits(plain, ours, arguments, options.edit, options.repeats)


if __name__ == "__main__":
    main()
