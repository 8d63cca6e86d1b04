"""Counts the test classes that each technique selects along a list of commits.

    python benchmarks/techniques.py CHECKOUT COMMITS SCRATCH [-- MAVEN_ARGS]

At each commit, every technique selects, and then finerts runs and records. Each result is a line of
SCRATCH/results.jsonl, and the same command resumes. `findings` leaves out the member graph.
"""

import argparse
import json
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

from finerts.build.maven.command import Maven
from finerts.engine import questions, runner
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.engine.round import Options
from finerts.engine.task_run import TaskRun
from finerts.history.repository import Repository
from finerts.report.printer import Printer
from finerts.selection.static.techniques import TECHNIQUES


def select(root: str, arguments: list[str]) -> dict[str, list[str]]:
    with open_project(root, Maven(), Plugins(), Printer(quiet=True)) as project:
        options = Options(arguments, dry=True)
        tasks = [run.task for run in runner.run(project, options).runs.values()]
        findings = replace(project, settings=replace(project.settings, member_graph=False))
        ways = {each.name: (project, each) for each in TECHNIQUES}
        ways |= {f"{n} findings": (findings, t) for n, (_, t) in ways.items() if "fine-" in n}
        found = {}
        for name, (its, technique) in ways.items():
            runs = [TaskRun(its, task, {}, None, technique) for task in tasks]
            found[name] = sorted({each.root for each in questions.verdicts(runs) if each.reasons})
        return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout")
    parser.add_argument("commits", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("arguments", nargs="*", help="for Maven, after --")
    options = parser.parse_intermixed_args()
    repository, results = Repository(options.checkout), options.scratch / "results.jsonl"
    root = str(options.scratch.resolve() / "copy")
    options.scratch.mkdir(parents=True, exist_ok=True)
    results.touch()
    commits = repository.listed_commits(options.commits.read_text())
    for commit in commits[len(results.read_text().splitlines()) :]:
        repository.check_out(commit, root)
        selected = select(root, options.arguments) if commit != commits[0] else {}
        words = ["finerts", "run", "--direct", "--", *options.arguments]
        subprocess.run(words, cwd=root, capture_output=True, check=False)
        with results.open("a") as file:
            print(json.dumps({"commit": commit.sha[:10], "selected": selected}), file=file)
    totals: Counter[str] = Counter()
    for line in results.read_text().splitlines():
        totals.update({name: len(its) for name, its in json.loads(line)["selected"].items()})
    print(dict(totals))


if __name__ == "__main__":
    main()
