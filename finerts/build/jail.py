"""Runs a program within limits, and in Linux namespaces with only the folders that it is given.

    python jail.py '{"memory": BYTES, "isolate": true, "read": [...], "write": [...]}' PROGRAM ...

It is a script of its own, because only a process with one thread can make a user namespace.
"""

import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
import struct
import sys

_NEW_USER, _NEW_MOUNTS, _NEW_NETWORK, _NEW_PIDS, _NEW_IPC = (1 << n for n in (28, 17, 30, 29, 27))
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = (1 << n for n in (0, 5, 12, 14, 18))
_NO_SUID, _NO_DEVICES, _NO_EXEC, _DETACH = 2, 4, 8, 2
_DEATH_SIGNAL, _NO_NEW_PRIVILEGES = 1, 38
_SET_FLAGS, _UP = 0x8914, 1
_ANYONE = 1000
_LARGEST_FILE = 4 << 30
_NEW_ROOT, _OLD_ROOT = "/tmp", "/.old"

_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: str | int | None) -> None:
    encoded = (os.fsencode(each) if isinstance(each, str) else each for each in arguments)
    if getattr(_libc, name)(*encoded):
        raise OSError(ctypes.get_errno(), f"{name}{arguments}: {os.strerror(ctypes.get_errno())}")


def _enter_namespaces() -> None:
    """Only the child returns. It is the first process there, so all others end when it does."""
    user, group = os.getuid(), os.getgid()
    _call("unshare", _NEW_USER | _NEW_MOUNTS | _NEW_NETWORK | _NEW_PIDS | _NEW_IPC)
    # Whoever is not root in there loses the power to change its mounts when the program starts.
    maps = {
        "setgroups": "deny",
        "uid_map": f"{_ANYONE} {user} 1",
        "gid_map": f"{_ANYONE} {group} 1",
    }
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w", encoding="ascii") as file:
            file.write(text)
    if child := os.fork():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) & 0xFF)
    _call("prctl", _DEATH_SIGNAL, int(signal.SIGKILL), 0, 0, 0)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _make_root(read: list[str], write: list[str]) -> None:
    sources = {path: os.path.realpath(path) for path in (*read, *write) if os.path.exists(path)}
    _call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    _call("mount", "tmpfs", _NEW_ROOT, "tmpfs", _NO_SUID, "size=512m")
    for folder in (_OLD_ROOT, "/proc", "/tmp", "/dev/shm"):
        os.makedirs(_NEW_ROOT + folder)
    _call("mount", "proc", f"{_NEW_ROOT}/proc", "proc", _NO_SUID | _NO_DEVICES | _NO_EXEC, None)
    _call("pivot_root", _NEW_ROOT, _NEW_ROOT + _OLD_ROOT)
    for path, source in sorted(sources.items()):
        if os.path.isdir(_OLD_ROOT + source):
            os.makedirs(path, exist_ok=True)
        elif not os.path.lexists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.close(os.open(path, os.O_CREAT))
        elif not os.path.exists(path):
            continue  # A link in a folder that is there already.
        _call("mount", _OLD_ROOT + source, path, None, _BIND | _RECURSIVE, None)
        if path not in write:
            locked = os.statvfs(path).f_flag & (_NO_SUID | _NO_DEVICES | _NO_EXEC)
            _call("mount", None, path, None, _REMOUNT | _BIND | _READ_ONLY | locked, None)
    _call("umount2", _OLD_ROOT, _DETACH)


def main(rules: str, *program: str) -> None:
    settings, folder = json.loads(rules), os.getcwd()
    if settings["isolate"]:
        _enter_namespaces()
        _make_root(settings["read"], settings["write"])
        _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        os.chdir(folder)
    limits = {resource.RLIMIT_FSIZE: _LARGEST_FILE, resource.RLIMIT_CORE: 0}
    limits |= {resource.RLIMIT_DATA: settings["memory"]} if sys.platform == "linux" else {}
    for kind, most in limits.items():
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)
    os.execv(program[0], program)


if __name__ == "__main__":
    main(*sys.argv[1:])
