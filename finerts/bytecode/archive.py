"""A class-data archive of javac and ASM, from which this process's JVM starts sooner.

The first JVM that compiles lists the classes that it loads. A process of its own then writes the
archive, in about a second, so that nobody waits for it. There is one try for each JDK.
"""

import os
import subprocess
import sys

from platformdirs import user_cache_dir

from finerts.facts.hashing import checksum
from finerts.shipped import AGENT_JAR


def _archive_of(jdk: str) -> str:
    stamps = [os.stat(path).st_mtime_ns for path in (AGENT_JAR, os.path.join(jdk, "release"))]
    folder = os.path.join(user_cache_dir("finerts", appauthor=False), f"jvm-{checksum(jdk)}")
    return os.path.join(folder, checksum(AGENT_JAR, stamps))


def _list_of(archive: str) -> str:
    return f"{archive}.{os.getpid()}.classes"


def options(jdk: str, may_archive: bool) -> list[str]:
    archive = _archive_of(jdk)
    if os.path.exists(archive):
        return [f"-XX:SharedArchiveFile={archive}", "-Xlog:disable"]
    if not may_archive or os.path.exists(f"{archive}.tried"):
        return []
    os.makedirs(os.path.dirname(archive), mode=0o700, exist_ok=True)
    return [f"-XX:DumpLoadedClassList={_list_of(archive)}"]


def write_later(jdk: str) -> None:
    archive = _archive_of(jdk)
    if os.path.exists(_list_of(archive)) and not os.path.exists(f"{archive}.tried"):
        open(f"{archive}.tried", "wb").close()
        words = [sys.executable, "-P", "-m", __name__, jdk, _list_of(archive), archive]
        nowhere = subprocess.DEVNULL
        subprocess.Popen(
            words,
            cwd=os.path.dirname(archive),
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
        )


def _write(jdk: str, classes: str, archive: str) -> None:
    partial = f"{classes}.partial"
    words = [
        "-Xshare:dump",
        f"-XX:SharedClassListFile={classes}",
        f"-XX:SharedArchiveFile={partial}",
    ]
    java = [os.path.join(jdk, "bin", "java"), "-cp", AGENT_JAR]
    environment = {name: value for name, value in os.environ.items() if "_OPTIONS" not in name}
    if not subprocess.run([*java, *words], env=environment, timeout=60, check=False).returncode:
        os.replace(partial, archive)
    for name in os.listdir(folder := os.path.dirname(archive)):
        if os.path.join(folder, name) not in (archive, f"{archive}.tried"):
            os.remove(os.path.join(folder, name))


if __name__ == "__main__":
    _write(*sys.argv[1:])
