"""The value that each fact has now."""

import glob
import os
import re
import sys
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate

from finerts.bytecode.jvm import release_of
from finerts.facts.hashing import ABSENT, checksum
from finerts.facts.names import NEVER_HOLD, STEADY, split_fact
from finerts.facts.task import LAUNCH_PROPERTIES, TestTask
from finerts.selection.code_facts import CodeFacts
from finerts.selection.program import Program
from finerts.settings import Settings
from finerts.workspace.anchors import Anchors
from finerts.workspace.class_path import ClassPath
from finerts.workspace.files import FOLDER, Files

_READ_BY_JVM = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "TZ", "LANG", "LC_ALL")
_FRAMEWORK_PACKAGES = (
    *("junit.framework", "org.junit", "org.junit.jupiter.api", "org.junit.jupiter.engine"),
    *("org.junit.platform.engine", "org.junit.vintage.engine", "org.testng"),
)
_FILE_OF_OPTION = re.compile(r"(?:@|-javaagent:|-agentpath:|-D[\w.]+==?(?:file:)?)([^=]+)")


def _words(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", name.lower())


class Present:
    def __init__(
        self, root: str, task: TestTask, class_path: ClassPath, files: Files, settings: Settings
    ) -> None:
        self._root, self._task, self._files, self._settings = root, task, files, settings
        self.class_path = class_path
        self.anchors = Anchors(root, task.repository)
        self.program = Program(class_path)
        self._code = CodeFacts(self.program)
        self._values: dict[str, str] = {}

    def value(self, name: str) -> str:
        if name not in self._values:
            self._values[name] = self._compute(*split_fact(name))
        return self._values[name]

    def forget_files(self) -> None:
        """Tests may have written files since these values were taken."""
        stale = ("file:", "exists:", "listing:")
        self._values = {n: v for n, v in self._values.items() if not n.startswith(stale)}

    def _compute(self, kind: str, subject: str) -> str:
        match kind:
            case "library":
                return checksum(self.class_path.libraries_with(subject))
            case "libraries":
                return checksum([library.content for library in self.class_path.libraries])
            case "resource":
                return checksum(self.class_path.resource(subject))
            case "stamp":
                return checksum(sorted(re.findall(r"^\w[^=:\s]*", self.text_of(subject), re.M)))
            case "file":
                return self._files.checksum(self.anchors.local(subject))
            case "exists":
                path = self.anchors.local(subject)
                return FOLDER if os.path.isdir(path) else "file" if os.path.exists(path) else ABSENT
            case "listing":
                return self._listing(self.anchors.local(subject))
            case "property":
                return self._setting(self._task.properties, subject)
            case "env":
                return self._setting(
                    self.environment, subject.upper() if os.name == "nt" else subject
                )
            case "relaxed":
                return self._setting(self._by_relaxed_name.get("".join(_words(subject)), {}), "*")
            case "launch":
                return self._launch()
            case "filter":
                return self._setting(self._task.filter, "*")
            case "state" | "left" | "busy" | "used":
                return STEADY
            case _ if kind in NEVER_HOLD:
                return STEADY if self._is_declared_stable(kind, subject) else ABSENT
        return self._code.value(kind, subject)

    def text_of(self, resource: str) -> str:
        """A properties file of the project."""
        roots = (root.path for root in self.class_path.roots if resource in root.entries)
        return "\n".join(self.class_path.read(root, resource).decode("latin-1") for root in roots)

    @cached_property
    def environment(self) -> dict[str, str]:
        return self._task.environment_over(os.environ)

    @cached_property
    def _by_relaxed_name(self) -> dict[str, dict[str, str]]:
        """Spring Boot copies all, and takes `SHOP_RATES_OSLO` for a part of `shop.rates`."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for name, value in (self.environment | self._task.properties).items():
            for start in accumulate(_words(name)):
                found[start][name] = value
        return found

    def _setting(self, settings: dict[str, str], name: str) -> str:
        """A hash, so that no secret is stored."""
        if name == "*":
            return checksum([(k, self.anchors.in_text(v)) for k, v in sorted(settings.items())])
        return checksum(name, self.anchors.in_text(settings[name])) if name in settings else ABSENT

    @staticmethod
    def _listing(folder: str) -> str:
        try:
            with os.scandir(folder) as entries:
                return checksum(sorted((e.name, e.is_dir()) for e in entries if e.name != ".mrts"))
        except (OSError, ValueError):
            return ABSENT

    def _launch(self) -> str:
        task = self._task
        release = release_of(task.jdk)
        options = task.jvm_options + [f"-D{n}={v}" for n, v in sorted(task.properties.items())]
        named = (_FILE_OF_OPTION.match(option) for option in options)
        option_files = [
            os.path.join(task.working_folder, found[1])
            for found in named
            if found
            and (not found[0].startswith("-D") or found[0][2:].startswith(LAUNCH_PROPERTIES))
        ]
        # A library's descriptor counts only on the module path.
        descriptors = {r.path: r.entries.get("module-info.class") for r in self.class_path.roots}
        own = [d for path, d in descriptors.items() if path not in task.probed]
        watched = (
            path
            for pattern in self._settings.run_all_on
            for path in glob.glob(pattern, root_dir=self._root, recursive=True, include_hidden=True)
        )
        return checksum(
            sys.platform,
            sorted(release.items()) or self.anchors.portable(task.jdk),
            [self.anchors.in_text(option) for option in task.jvm_options],
            [self._files.checksum(path) for path in option_files if os.path.isfile(path)],
            self._setting(task.launch, "*"),
            [self._setting(task.properties, name) for name in sorted(task.properties)
             if name.startswith(LAUNCH_PROPERTIES)],
            [self._setting(self.environment, name) for name in _READ_BY_JVM],
            [self.class_path.libraries_with(package) for package in _FRAMEWORK_PACKAGES],
            [*descriptors.values()] if any(own) else own,
            sorted(
                (path.replace(os.sep, "/"), self._files.checksum(os.path.join(self._root, path)))
                for path in watched
            ),
            # Footprints that were stored without this may lack a JUnit 4 `suite()` method.
            *self.class_path.libraries_with("junit.extensions"),
        )  # fmt: skip

    def _is_declared_stable(self, kind: str, subject: str) -> bool:
        patterns = {
            "process": self._settings.stable_programs,
            "server": self._settings.stable_servers,
        }
        return any(fnmatchcase(subject, pattern) for pattern in patterns.get(kind, ()))
