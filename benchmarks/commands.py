"""Times each command that works on one project, in a copy of a checkout, and prints a table.

    python benchmarks/commands.py CHECKOUT FILE OLD NEW [--without NAME] [-- BUILD_ARGS]

OLD in FILE becomes NEW, where `{}` stands for a number that is new each time. The edit must break
no test. `--without` leaves out the rows whose names have that text.
"""

import argparse
import itertools
import json
import shutil
import tempfile
from pathlib import Path

from speed import timed

from finerts.build.tool import find_project
from finerts.engine.plugins import Plugins


class Timings:
    def __init__(self, root: Path, options: argparse.Namespace) -> None:
        self._root, self._options, self._numbers = root, options, itertools.count(1000)
        self._file = root / options.file
        self._original = self._file.read_bytes()
        if self._original.count(options.old.encode()) != 1:
            raise SystemExit(f"`{options.old}` must occur once in {options.file}")

    def edit(self) -> None:
        new = self._options.new.replace("{}", str(next(self._numbers)))
        self._file.write_bytes(self._original.replace(self._options.old.encode(), new.encode()))

    def row(self, name: str, words: list[str]) -> str:
        if any(each in name for each in self._options.without):
            return ""
        seconds, done = timed(words, self._root)
        if done.returncode:
            raise SystemExit(f"{name}: {done.stdout[-2000:]}{done.stderr[-2000:]}")
        print(f"| {name} | {seconds:.2f} |", flush=True)
        return done.stdout

    def finerts(self, command: str, when: str = "", *more: str, builds: bool = True) -> str:
        arguments = ["--", *self._options.arguments] * builds
        return self.row(f"`{command}`{when}", ["finerts", *command.split(), *more, *arguments])


def time_all(root: Path, options: argparse.Namespace) -> None:
    timings = Timings(root, options)
    finerts, edit = timings.finerts, timings.edit
    tool = find_project(str(root), Plugins().build_tools)[1]
    plain = tool.plain_command(str(root), options.arguments).arguments
    for when in (", the first", ", the second", " with no change"):
        finerts("run", when)
    edit()
    test = json.loads(finerts("select", " after an edit", "--json"))["selected"][0]["test"]
    finerts("why", "", test)
    finerts("diff")
    finerts("impacted", "", Path(options.file).stem)
    for when in (", the first", " again"):
        finerts("select --technique fine-starts", when)
        finerts("select --since HEAD", when)
    edit()
    finerts("run", " after an edit")
    edit()
    finerts("run --via-build", " after an edit")
    finerts("report", builds=False)
    finerts("export --format ekstazi")
    finerts("export --format starts")
    finerts("merge", "", str(shutil.copy(root / ".mrts/store.db", root.parent)), builds=False)
    finerts("init", builds=False)
    timings.row("The plain build after `init`, the first", plain)
    timings.row("The plain build after `init`, with no change", plain)
    edit()
    timings.row("The plain build after `init` and an edit", plain)
    finerts("init --remove", builds=False)
    edit()
    timings.row("The plain build without finerts, after an edit", plain)
    finerts("clean", builds=False)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    for name in ("file", "old", "new"):
        parser.add_argument(name)
    parser.add_argument("arguments", nargs="*", help="for the build, after --")
    parser.add_argument("--without", action="append", default=[], metavar="NAME")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory(prefix="finerts-commands-") as scratch:
        root = Path(scratch, "project").resolve()
        built = shutil.ignore_patterns(".mrts", "target", ".gradle")
        shutil.copytree(options.checkout, root, ignore=built)
        time_all(root, options)


if __name__ == "__main__":
    main()
