"""Times the member graph of a jar's classes, cold and after one class changes.

    python benchmarks/graph.py JAR JDK

Each time is that of a new process, from its start until it knows what can reach the change.
"""

import gc
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from finerts.build.maven.command import Maven
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.facts.task import TestTask
from finerts.report.printer import Printer
from finerts.selection.program import Program
from finerts.selection.static.graph import MemberGraph
from finerts.workspace.cache import cache_folder, remove_folders


def build(root: str, jdk: str, changed: str) -> None:
    gc.set_threshold(500_000)  # As the command line does.
    path = [str(Path(root, "classes"))]
    task = TestTask("", root, [], path, path, jdk, "", "", [], {}, {}, {}, {})
    with open_project(root, Maven(), Plugins(), Printer()) as project:
        project.summaries.jdk = jdk
        graph = MemberGraph(Program(project.class_path(task)))
        project.summaries.persist(graph.summaries.values())
        reaching = graph.reaching(graph.members_of(changed))
    print(
        f"{len(graph.summaries)} classes, {len(graph.edges)} nodes, {len(reaching)} affected",
        end="",
    )


def main(jar: str, jdk: str) -> None:
    with tempfile.TemporaryDirectory() as root, zipfile.ZipFile(jar) as archive:
        archive.extractall(Path(root, "classes"))
        entry = max(
            archive.infolist(), key=lambda each: each.file_size * each.filename.endswith(".class")
        )
        path, name = Path(root, "classes", entry.filename), entry.filename[:-6].replace("/", ".")
        for label in ("cold", "after one edit"):
            start = time.perf_counter()
            subprocess.run([sys.executable, __file__, root, jdk, name], check=True)
            print(f"; {label}: {time.perf_counter() - start:.2f}s", flush=True)
            path.write_bytes(path.read_bytes().replace(b".java", b".jav_"))
        remove_folders([cache_folder(root)])


if __name__ == "__main__":
    (build if len(sys.argv) == 4 else main)(*sys.argv[1:])
