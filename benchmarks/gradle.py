"""Times finerts beside a warm Gradle daemon that runs exactly the same tests.

    python benchmarks/gradle.py CHECKOUT FILE OLD NEW

`{}` in NEW stands for a number that is new each time.
It uses the `gradle` on PATH, not the wrapper.
"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from speed import finerts, timed

from finerts.build.reports import read_cases


def reported(root: Path) -> Counter[tuple[str, bool]]:
    return Counter(c for p in root.glob("**/test-results/*/TEST-*.xml") for c in read_cases(str(p)))


def main(checkout: str, name: str, old: str, new: str) -> None:
    with tempfile.TemporaryDirectory(prefix="finerts-gradle-") as scratch:
        plain, ours = (Path(scratch, each).resolve() for each in ("gradle", "finerts"))
        ignored = shutil.ignore_patterns(".git", ".mrts", "target", "pom.xml", "gradlew*")
        for copy in (plain, ours):
            shutil.copytree(checkout, copy, ignore=ignored)
        timed(["gradle", "test"], plain)
        print(finerts(ours, [])[1]["tests"])
        print(reported(plain).total(), "invocations, the same:", reported(plain) == reported(ours))
        original, times = (ours / name).read_text(), []
        for number in range(1000, 1007):
            for copy in (plain, ours):
                (copy / name).write_text(original.replace(old, new.replace("{}", str(number))))
            seconds, result = finerts(ours, [])
            tests = [f"--tests={each['test'].replace('#', '.')}" for each in result["selected"]]
            times.append((seconds, timed(["gradle", "test", *tests], plain)[0]))
        print(result["tests"], "the same:", reported(plain) == reported(ours))
        print("finerts {:.2f}s, Gradle {:.2f}s".format(*map(median, zip(*times[2:], strict=True))))


if __name__ == "__main__":
    main(*sys.argv[1:])
