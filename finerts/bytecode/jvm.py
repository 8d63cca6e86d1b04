"""The JVM inside this process, which runs ASM and javac. It starts on first use, and never loads
a class of the project.
"""

import glob
import os
import threading
from functools import cache
from typing import Any

from finerts.errors import BuildError
from finerts.shipped import AGENT_JAR

_LIBRARIES = ("lib/server/libjvm.*", "jre/lib/*/server/libjvm.*", "jre/lib/server/libjvm.*",
              "bin/server/jvm.dll", "jre/bin/server/jvm.dll")  # fmt: skip
_FOR_TESTS_ONLY = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
_ARCHIVES_FROM = 11
_lock = threading.Lock()
_started_from: list[str] = []


def start(jdk: str, may_archive: bool = False) -> str:
    """Start the JVM of this JDK unless one is running, and return the JDK of the running one."""
    with _lock:
        if not _started_from:
            _start(jdk, may_archive)
            _started_from.append(jdk)
    return _started_from[0]


def _start(jdk: str, may_archive: bool) -> None:
    import jpype
    import jpype.config

    from finerts.bytecode import archive

    found = [path for name in _LIBRARIES for path in glob.glob(f"{glob.escape(jdk)}/{name}")]
    if not found:
        raise BuildError(f"cannot start the JDK in `{jdk}`", "it has no server JVM library")
    # It runs for seconds at most, so the quick compiler and the simple collector win.
    options = ["-Xrs", "-Xshare:auto", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmn128m"]
    options += ["-XX:-UsePerfData", "-Xss16m"]
    if feature_version(jdk) >= _ARCHIVES_FROM:
        options += archive.options(jdk, may_archive)
    if feature_version(jdk) >= 22:
        options.append("--enable-native-access=ALL-UNNAMED")
    tools = glob.glob(f"{glob.escape(jdk)}/lib/tools.jar")
    jpype.config.onexit = False
    hidden = {name: os.environ.pop(name) for name in _FOR_TESTS_ONLY if name in os.environ}
    try:
        jpype.startJVM(found[0], *options, classpath=[AGENT_JAR, *tools], interrupt=False)
    except (OSError, RuntimeError) as error:
        raise BuildError(f"cannot start the JDK in `{jdk}`", str(error)) from error
    finally:
        os.environ.update(hidden)
    # What an annotation processor prints must not get into our data.
    java_class("java.lang.System").setOut(java_class("java.io.PrintStream")(os.devnull))


def has_compiled() -> None:
    """The running JVM has now loaded what a later one will need."""
    from finerts.bytecode import archive

    if feature_version(_started_from[0]) >= _ARCHIVES_FROM:
        archive.write_later(_started_from[0])


@cache
def java_class(name: str) -> Any:
    import jpype

    return jpype.JClass(name)


@cache
def release_of(jdk: str) -> dict[str, str]:
    """The JDK's `release` file: its version, vendor and platform."""
    try:
        with open(os.path.join(jdk, "release"), encoding="utf-8") as file:
            pairs = (line.strip().partition("=") for line in file)
            return {key: value.strip('"') for key, _, value in pairs}
    except FileNotFoundError:
        return {}


def feature_version(jdk: str) -> int:
    version = release_of(jdk).get("JAVA_VERSION", "8").removeprefix("1.")
    return int(version.replace("-", ".").split(".")[0])
