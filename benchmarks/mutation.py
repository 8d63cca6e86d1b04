"""Checks the promise on a real project: is every test that a random change breaks selected?

    python benchmarks/mutation.py CHECKOUT --breaking 100 --results results.jsonl [-- BUILD_ARGS]

It works in a copy of the checkout. Each mutant is judged against the same first recording: the
whole suite runs, and its failures are compared with the selection. A suspected miss is run again
with the plain build, with and without the change, to rule out a flaky test. Tests that fail before
any change are not counted. A second start with the same results file resumes.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from mutants import Mutant, mutants, read

from finerts.build.reports import read_cases
from finerts.build.tool import BuildTool, find_project
from finerts.engine.plugins import Plugins
from finerts.facts.classes import top_level
from finerts.facts.names import readable, split_fact, split_test
from finerts.history.replay import built_reports
from finerts.store.database import open_database
from finerts.store.histories import Histories


def failures(run: Any) -> set[tuple[str, str]]:
    return {(each["class"], each["name"]) for each in run["failures"]}


class Trial:
    def __init__(self, root: Path, tool: BuildTool, arguments: list[str]) -> None:
        self.root, self.tool, self.arguments, self.limit = root, tool, arguments, None
        self.was_cut_short = False
        first = self.finerts("run")
        if not first or first["build_errors"]:
            sys.exit(f"the project does not build: {first and first['build_errors']}")
        self.failing = failures(first)
        self.store = (root / ".mrts/store.db").read_bytes()
        self.total = first["tests"]["total"]
        self.unchanged = self.finerts("run")["tests"]["selected"]
        self.limit = 2 * first["seconds"]["total"] + 10
        self.users = self._users_of_classes({each["task"] for each in first["selected"]})

    def _users_of_classes(self, tasks: set[str]) -> dict[str, set[str]]:
        """The footprints widened to whole classes: for each class, all tests of each test class
        that ran one of its methods or named one of its fields.
        """
        users = defaultdict(set)
        with closing(open_database(str(self.root), print)) as database:
            for history in map(Histories(database).of, tasks):
                by_class = defaultdict(list)
                for test in history.passes:
                    by_class[top_level(split_test(test)[0])].append(test)
                for tests in by_class.values():
                    numbers = set().union(*(history.passes[test][0].footprint for test in tests))
                    for kind, subject in (split_fact(history.facts[n].name) for n in numbers):
                        if kind in ("method", "field"):
                            users[readable(kind, subject).partition("#")[0]].update(tests)
        return users

    def finerts(self, *words: str, patient: bool = False) -> Any:
        command = ["finerts", *words, "--direct", "--json", "--build-tool", self.tool.name]
        command += ["--", *self.arguments]
        with subprocess.Popen(
            command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                output, errors = process.communicate(timeout=None if patient else self.limit)
            except subprocess.TimeoutExpired:
                process.terminate()
                process.communicate()
                self.was_cut_short = True
                return None
        if process.returncode == 4:
            sys.exit(errors)
        result = json.loads(output) if output else None
        self.was_cut_short |= bool(result and result.get("build_errors"))
        return result

    def plain_failures(self) -> set[str]:
        for report in built_reports(str(self.root)):
            report.unlink()
        go_on = "--continue" if self.tool.name == "Gradle" else "-Dmaven.test.failure.ignore"
        command = self.tool.plain_command(str(self.root), [go_on, *self.arguments])
        subprocess.run(command.arguments, cwd=self.root, capture_output=True, check=False)
        cases = (case for path in built_reports(str(self.root)) for case in read_cases(str(path)))
        return {test for test, failed in cases if failed}

    def restore(self) -> None:
        (self.root / ".mrts/store.db").write_bytes(self.store)

    def judge(self, mutant: Mutant) -> dict[str, Any]:
        original = read(mutant.path)
        result: dict[str, Any] = {
            "kind": mutant.kind,
            "file": str(mutant.path.relative_to(self.root)),
            "line": original.count("\n", 0, mutant.start) + 1,
            "change": [original[mutant.start : mutant.end][:80], mutant.replacement[:80]],
        }
        mutant.path.write_bytes(mutant.applied_to(original).encode("latin-1"))
        try:
            result |= self._run(mutant)
        finally:
            mutant.path.write_bytes(original.encode("latin-1"))
        if self.was_cut_short:
            # Finish whatever build was cut short, or the next mutant would be too.
            self.was_cut_short = False
            self.restore()
            self.finerts("select", patient=True)
        if result.get("missed"):
            result["missed"] = sorted(set(result["missed"]) - self.plain_failures())
        return result

    def _run(self, mutant: Mutant) -> dict[str, Any]:
        self.restore()
        audit = self.finerts("run", "--audit")
        if not audit or audit["build_errors"]:
            return {"unusable": "it does not compile, or it hangs or crashes the tests"}
        result = {
            "failed": len(failures(audit) - self.failing),
            "selected": audit["tests"]["total"] - audit["audit"]["would_leave_out"],
            "suspected": audit["audit"]["missed"],
            "missed": [],
        }
        if mutant.kind == "body":
            self.restore()
            changed = {each["member"].partition("#")[0] for each in self.finerts("diff")["changes"]}
            result["widened"] = len(set().union(*(self.users[name] for name in changed)))
        if result["suspected"]:
            self.restore()
            ran = {each["test"] for each in self.finerts("run")["selected"]}
            confirmed = self.plain_failures()
            classes = {test.removesuffix("#") for test in confirmed if test.endswith("#")}
            result["missed"] = [
                test
                for test in set(result["suspected"]) - ran
                if "#".join(split_test(test)) in confirmed or split_test(test)[0] in classes
            ]
        return result


def summary(results: list[dict[str, Any]]) -> str:
    usable = [each for each in results if "unusable" not in each]
    breaking = [each for each in usable if each["failed"]]
    bodies = [each for each in usable if "widened" in each]
    selected, widened = (sum(each[key] for each in bodies) for key in ("selected", "widened"))
    return (
        f"{len(results)} mutants, {len(usable)} usable, {len(breaking)} broke tests"
        f" {dict(Counter(each['kind'] for each in breaking))}\n"
        f"{sum(each['failed'] for each in breaking)} failing tests,"
        f" {sum(len(each['suspected']) for each in usable)} suspected,"
        f" {sum(len(each['missed']) for each in usable)} missed\n"
        f"{len(bodies)} method-body mutants selected {selected} tests;"
        f" whole classes would select {widened} ({selected / max(widened, 1):.2f})"
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    parser.add_argument("arguments", nargs="*", help="for the build, after --")
    parser.add_argument("--build-tool", default="")
    parser.add_argument("--breaking", type=int, default=20, help="stop after so many broke a test")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--results", type=Path, required=True)
    options = parser.parse_intermixed_args()
    options.results.touch()
    results = [json.loads(line) for line in options.results.read_text().splitlines()]

    def is_done() -> bool:
        return sum(bool(each.get("failed")) for each in results) >= options.breaking

    with tempfile.TemporaryDirectory(prefix="finerts-mutation-") as scratch:
        root = Path(scratch, "project").resolve()
        if not is_done():
            built = shutil.ignore_patterns(".mrts", "target", ".gradle")
            shutil.copytree(options.checkout, root, ignore=built)
            _, tool = find_project(str(root), Plugins().build_tools, options.build_tool)
            remaining = mutants(root, options.seed)[len(results) :]
            trial = Trial(root, tool, options.arguments)
            print(f"With no change, {trial.unchanged} of {trial.total} tests run", flush=True)
            while remaining and not is_done():
                results.append(trial.judge(remaining.pop(0)))
                with options.results.open("a") as file:
                    print(json.dumps(results[-1]), file=file)
            subprocess.run(["finerts", "clean"], cwd=root, capture_output=True, check=True)
    print(summary(results))
    return 1 if any(each.get("missed") for each in results) else 0


if __name__ == "__main__":
    sys.exit(main())
