"""What a new user meets: the first run, the second, and ten commits beside the plain build.

    python benchmarks/adoption.py CHECKOUT SCRATCH [--commits 10] [-- BUILD_ARGS]

It replays the last commits of the checkout, and prints one line of JSON. The same command resumes.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

from finerts.build.reports import read_cases
from finerts.build.tool import find_project
from finerts.engine.plugins import Plugins
from finerts.facts.replay import FINERTS, FULL, totals
from finerts.history.replay import Replay, built_reports
from finerts.history.repository import Repository
from finerts.report.printer import Printer
from finerts.report.replay import step_line


def first_runs(ours: str, plain: str, tool: str, arguments: list[str]) -> dict[str, object]:
    mine, theirs = (
        Counter(case for report in built_reports(root) for case in read_cases(str(report)))
        for root in (ours, plain)
    )
    words = ["finerts", "run", "--direct", "--json", "--build-tool", tool, "--", *arguments]
    second = json.loads(subprocess.run(words, cwd=ours, capture_output=True, check=False).stdout)
    return {
        "invocations": theirs.total(),
        "unlike the plain build": sorted((mine - theirs) + (theirs - mine))[:10],
        "second run": second["tests"],
        "its reasons": Counter(e["reasons"][0]["text"] for e in second["selected"]).most_common(5),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("arguments", nargs="*", help="for the build, after --")
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--build-tool", default="")
    options = parser.parse_intermixed_args()
    start = str(options.checkout.resolve())
    root, tool = find_project(start, Plugins().build_tools, options.build_tool)
    repository, scratch = Repository(root), options.scratch.resolve()
    commits = repository.commits(f"HEAD~{options.commits}..HEAD")
    walk = Replay(repository, tool, FINERTS, commits, [FULL], options.arguments, str(scratch))
    first, steps = walk.folder / "first.json", []
    for step in walk.steps(Printer(quiet=True)):
        print(step_line(len(steps), options.commits, step), step.measured[FINERTS].why_build)
        steps.append(step)
        if not first.exists():
            copies = (repository.root_in(str(walk.copy(place))) for place in (0, 1))
            first.write_text(json.dumps(first_runs(*copies, tool.name, options.arguments)))
            print(first.read_text())
            if step.measured[FULL].status and not step.measured[FULL].tests:
                raise SystemExit("the plain build fails")
    found = {
        "seconds and tests": totals(steps),
        "modes": Counter(step.measured[FINERTS].mode for step in steps[1:]),
        "missed": [test for step in steps for test in step.missed],
        "unlike a clean build": [name for step in steps for name in step.differing][:10],
    }
    print(json.dumps(json.loads(first.read_text()) | found))


if __name__ == "__main__":
    main()
