"""Counts how many of a project's last source-only commits go direct.

    python benchmarks/history.py CHECKOUT SCRATCH [--commits 50] [--compare-every 1]
        [--shard 1/1] [-- MAVEN_ARGS]

A commit is source-only if it changes nothing outside `src/main` and `src/test`. finerts runs at its
parent and then at it, and its class files are compared with those of a clean Maven build. Each
result is a line of SCRATCH/results.jsonl, and the same command resumes.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import git

from finerts.build.maven.command import plain_command
from finerts.history.replay import differing_classes
from finerts.history.repository import Commit, Repository


def is_source_only(commit: git.Commit) -> bool:
    names = commit.repo.git.diff("--name-only", f"{commit}^", commit).splitlines()
    return bool(names) and all(re.search("(^|/)src/(main|test)/", name) for name in names)


def finerts(root: str, shard: str, arguments: list[str]) -> Any:
    words = ["finerts", "run", "--direct", "--json", "--shard", shard, "--", *arguments]
    done = subprocess.run(words, cwd=root, capture_output=True, text=True, check=False)
    return json.loads(done.stdout) if done.stdout else {"mode": "error", "why_build": done.stderr}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout")
    parser.add_argument("scratch", type=Path)
    parser.add_argument("arguments", nargs="*", help="for Maven, after --")
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--compare-every", type=int, default=1, metavar="N")
    parser.add_argument("--shard", default="1/1", help="to save time, the tests to run")
    options = parser.parse_intermixed_args()
    repository, results = Repository(options.checkout), options.scratch / "results.jsonl"
    ours, clean = (str(options.scratch.resolve() / name) for name in ("finerts", "clean"))
    options.scratch.mkdir(parents=True, exist_ok=True)
    results.touch()
    line = git.Repo(options.checkout).iter_commits(first_parent=True, min_parents=1)
    commits = list(islice(filter(is_source_only, line), options.commits))[::-1]
    at = None
    for commit in commits[len(results.read_text().splitlines()) :]:
        for step in [commit.parents[0], commit][at == commit.parents[0] :]:
            repository.check_out(Commit(step.hexsha, ""), ours)
            result, at = finerts(ours, options.shard, options.arguments), step
            if result.get("build_errors"):
                # Maven can trip over what an older commit generated.
                repository.check_out(Commit(step.hexsha, ""), ours, clean=True)
                result = finerts(ours, options.shard, options.arguments)
        kept = {key: result.get(key) for key in ("mode", "why_build", "tests", "seconds")}
        if (
            result["mode"] in ("direct", "none")
            and commits.index(commit) % options.compare_every == 0
        ):
            repository.check_out(Commit(commit.hexsha, ""), clean, clean=True)
            words = plain_command(clean, [*options.arguments, "process-test-classes"]).arguments
            built = subprocess.run(words, cwd=clean, capture_output=True, check=False)
            kept["differing"] = None if built.returncode else differing_classes(ours, clean)
        with results.open("a") as file:
            print(json.dumps({"commit": commit.hexsha[:10], **kept}), file=file)
    found = [json.loads(line) for line in results.read_text().splitlines()]
    print(Counter(each["mode"] for each in found))
    print("same classes as a clean build:", sum(each.get("differing") == [] for each in found))


if __name__ == "__main__":
    main()
