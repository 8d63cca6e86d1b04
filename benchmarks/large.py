"""Times finerts on a generated project, on Linux.

    python benchmarks/large.py FOLDER [--modules 50]

Each module has 400 classes of 5 methods, and 200 test classes of 10 tests. It depends on up to
three earlier modules, and each of its classes calls into one of them. A second use of FOLDER skips
the recording.
"""

import argparse
import contextlib
import os
import random
import re
import statistics
import subprocess
import threading
import time
from pathlib import Path

CLASSES, METHODS = 400, 5
POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>
{}</project>"""
PARENT = "<groupId>large</groupId><artifactId>all</artifactId><version>1</version>"
SHARED = """<packaging>pom</packaging><modules>{}</modules>
<properties><maven.compiler.release>17</maven.compiler.release>
<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
<version>5.14.4</version><scope>test</scope></dependency></dependencies>"""
DEPENDENCY = "<dependency><groupId>large</groupId><artifactId>m{}</artifactId><version>1</version>"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def generate(root: Path, modules: int) -> None:
    chance = random.Random(1)
    listed = "".join(f"<module>m{number}</module>" for number in range(modules))
    write(root / "pom.xml", POM.format(PARENT + SHARED.format(listed)))
    for number in range(modules):
        above = chance.sample(range(number), min(3, number))
        needs = "".join(DEPENDENCY.format(each) + "</dependency>" for each in above)
        own = f"<artifactId>m{number}</artifactId><dependencies>{needs}</dependencies>"
        write(root / f"m{number}/pom.xml", POM.format(f"<parent>{PARENT}</parent>{own}"))
        package = f"org.example.large.m{number}"
        folder = package.replace(".", "/")
        for each in range(CLASSES):
            callee = f"org.example.large.m{chance.choice(above or [0])}"
            callee += f".Service{chance.randrange(CLASSES)}"
            methods = "".join(
                f"  public int compute{m}(int value) {{ return value + {m} + "
                + (f"new {callee}().compute{m}(value) * 0" if above else "0")
                + "; }\n"
                for m in range(METHODS)
            )
            write(
                root / f"m{number}/src/main/java/{folder}/Service{each}.java",
                f"package {package};\npublic class Service{each} {{\n{methods}}}\n",
            )
        for each in range(0, CLASSES, 2):
            tests = "".join(
                f"  @Test void service{s}Computes{m}() {{"
                f" assertEquals({m + 1}, new Service{s}().compute{m}(1)); }}\n"
                for s in (each, each + 1)
                for m in range(METHODS)
            )
            write(
                root / f"m{number}/src/test/java/{folder}/Service{each}Test.java",
                f"package {package};\nimport org.junit.jupiter.api.Test;\n"
                "import static org.junit.jupiter.api.Assertions.assertEquals;\n"
                f"class Service{each}Test {{\n{tests}}}\n",
            )


def finerts(root: Path) -> tuple[float, float, float, str]:
    """Seconds until the first tests start and until it ends, Python's peak MB, and the summary."""
    start, peak, first, line = time.perf_counter(), [0.0], 0.0, ""
    with subprocess.Popen(
        ["finerts", "run", "--direct"], cwd=root, stderr=subprocess.PIPE, text=True
    ) as process:

        def watch() -> None:
            with contextlib.suppress(OSError, IndexError):
                while True:
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peak[0] = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
                    time.sleep(0.02)

        threading.Thread(target=watch, daemon=True).start()
        for line in process.stderr or ():
            if not first and line.startswith("Selected"):
                first = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(line)
    return first, time.perf_counter() - start, peak[0], line.strip()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--modules", type=int, default=50)
    options = parser.parse_args()
    root = options.folder
    if not (root / "pom.xml").exists():
        generate(root, options.modules)
    print("first run: {1:.1f}s, {2:.0f} MB; {3}".format(*finerts(root)))
    runs = [finerts(root) for _ in range(5)]
    median = statistics.median(each[1] for each in runs)
    print(f"no change: {runs[0][1]:.2f}s, then a median of {median:.2f}s, {runs[0][2]:.0f} MB")
    for name, number in (("first", 0), ("last", options.modules - 1)):
        path = root / f"m{number}/src/main/java/org/example/large/m{number}/Service7.java"
        edited = f"compute3(int value) {{ value += 0 * Math.abs({time.time_ns() % 10**9});"
        path.write_text(re.sub(r"compute3\(int value\) \{", edited, path.read_text()))
        text = "tests start at {:.2f}s, done at {:.2f}s, {:.0f} MB; {}".format(*finerts(root))
        print(f"edit in the {name} module: {text}")
    print(f"store: {os.path.getsize(root / '.mrts/store.db') / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
