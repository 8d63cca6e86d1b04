"""What `usage check` adds in GitHub Actions: the job's summary, and a check run."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from finerts.errors import FinertsError
from finerts.report.pages import as_markdown, within
from finerts.report.printer import Printer
from finerts.report.usage import check_page

_MOST_SUMMARY_BYTES = 900_000


def sources_in(root: Path) -> list[str]:
    """The shortest paths first."""
    paths = (p for pattern in ("*.java", "*.kt") for p in root.rglob(pattern))
    return sorted((path.relative_to(root).as_posix() for path in paths), key=len)


def publish(check: Mapping[str, Any], printer: Printer) -> None:
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(within(as_markdown(check_page(check)), _MOST_SUMMARY_BYTES))
    names = ("GITHUB_ACTIONS", "GITHUB_TOKEN", "GITHUB_REPOSITORY", "GITHUB_SHA")
    if not all(map(os.environ.get, names)):
        return
    _, token, repository, commit = map(os.environ.__getitem__, names)
    if event := os.environ.get("GITHUB_EVENT_PATH"):
        # For a pull request, GITHUB_SHA is a merge that nobody sees.
        request = json.loads(Path(event).read_bytes()).get("pull_request")
        commit = request["head"]["sha"] if request else commit
    try:
        from finerts.usage.github.api import Service

        service, files = Service(token), sources_in(Path(os.environ.get("GITHUB_WORKSPACE", ".")))
        service.report(repository, service.start_check(repository, commit), check, files)
    except FinertsError as error:
        # The token of a fork's or Dependabot's pull request cannot write.
        printer.warn(f"made no check run: {error.what}: {error.cause or error.hint}")
