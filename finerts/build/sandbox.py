"""Confines strangers' code: a scratch folder, a memory limit, and none of the user's variables.

Where the system can, it also goes without the network, the user's files and their processes.
"""

import glob
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from finerts.build.process import Child, Command
from finerts.errors import UsageError
from finerts.shipped import AGENT_JAR

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib*", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/java*", "/etc/.java", "/etc/fonts", "/etc/ld.so.*"),
    *("/etc/hosts", "/etc/nsswitch.conf", "/etc/passwd", "/etc/group", "/etc/os-release"),
    *("/etc/localtime", "/etc/timezone", "/etc/crypto-policies", "/etc/pki/java", "/etc/ssl/certs"),
)  # fmt: skip
_DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"]
_BESIDES_THE_HEAP = 2048
_NEEDED_ON_WINDOWS = ("SYSTEMROOT", "COMSPEC", "PATHEXT")


@dataclass(frozen=True)
class Limits:
    seconds: int = 900
    megabytes: int = 2048
    must_isolate: bool = False


@dataclass(frozen=True)
class Sandbox:
    folder: str
    """All that the code may write to."""
    jdk: str
    limits: Limits

    def _own(self, name: str) -> str:
        os.makedirs(path := os.path.join(self.folder, name), exist_ok=True)
        return path

    @property
    def jvm_options(self) -> list[str]:
        return [
            f"-Xmx{self.limits.megabytes}m",
            "-XX:-UsePerfData",
            f"-Djava.io.tmpdir={self._own('tmp')}",
            f"-Duser.home={self._own('home')}",
        ]

    @property
    def environment(self) -> dict[str, str]:
        return {
            "PATH": os.pathsep.join([os.path.join(self.jdk, "bin"), "/usr/bin", "/bin"]),
            "JAVA_HOME": self.jdk,
            "HOME": self._own("home"),
            "TMPDIR": self._own("tmp"),
            "LANG": "C.UTF-8",
            **{name: os.environ[name] for name in _NEEDED_ON_WINDOWS if name in os.environ},
        }

    def confine(self, command: Command, readable: Iterable[str]) -> Command:
        """The command must already have `environment` and `jvm_options`."""
        if self.limits.must_isolate:
            require_isolation("code that you did not name")
        if os.name == "nt":
            return command
        inside = self.folder + os.sep
        read = [path for path in (*_around(self.jdk), *readable) if not path.startswith(inside)]
        memory = self.limits.megabytes + _BESIDES_THE_HEAP
        return _jailed(command, not why_not_isolated(), memory, read, self.folder)


def _around(jdk: str) -> list[str]:
    """A JDK of conda's links to libraries in the `lib` folder above it."""
    above = os.path.dirname(jdk)
    libraries = above if os.path.basename(above) == "lib" else os.path.join(jdk, "lib")
    return [jdk, libraries, AGENT_JAR]


def _jailed(
    command: Command, isolate: bool, megabytes: int, read: list[str], folder: str
) -> Command:
    rules = {
        "isolate": isolate,
        "memory": megabytes << 20,
        "read": [*(path for pattern in _SYSTEM for path in glob.glob(pattern)), *read],
        "write": [folder, *_DEVICES],
    }
    jail = [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "jail.py")]
    return replace(command, arguments=[*jail, json.dumps(rules), *command.arguments])


@cache
def why_not_isolated() -> str:
    if sys.platform != "linux":
        return "finerts isolates code only on Linux"
    trial = _jailed(Command(["/bin/sh", "-c", ":"], "/", {}), True, 256, [], os.devnull)
    exited = Child(trial, answers=False).wait()
    reason = exited.output.strip().rpartition("\n")[2]
    return f"this system does not allow user namespaces ({reason})" if exited.status else ""


def require_isolation(what: str) -> None:
    if reason := why_not_isolated():
        raise UsageError(
            f"will not run {what} without a sandbox", reason, "`--unsandboxed` runs it all the same"
        )
