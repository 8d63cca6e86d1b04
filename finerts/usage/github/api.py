"""GitHub's REST API, as far as finerts uses it."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from finerts.errors import BuildError, UsageError
from finerts.report.pages import as_markdown, within
from finerts.report.usage import check_page, headline

try:
    from githubkit import AppInstallationAuthStrategy, GitHub
    from githubkit.exception import GitHubException, RequestFailed
    from githubkit.retry import RetryRateLimit
except ImportError as missing:
    raise UsageError(
        "this needs githubkit", hint="install finerts with its extra `github`"
    ) from missing

CHECK_NAME, REPOSITORY = "finerts usage", r"\w[\w.-]*/(?!\.\.?(?: |$))[\w.-]+"
_MOST_BYTES, _ANNOTATIONS_AT_ONCE, _MOST_ANNOTATIONS, _LONGEST_TITLE = 65_535, 50, 500, 255
_TIMEOUT = 120

# It logs a traceback when it waits for a rate limit.
logging.getLogger("githubkit").addHandler(logging.NullHandler())


class Service:
    def __init__(self, auth: Any) -> None:
        address = os.environ.get("GITHUB_API_URL", "https://api.github.com")
        # Updates append annotations, so sending one again would double them.
        retry = RetryRateLimit()
        self._client = GitHub(
            auth,
            base_url=address,
            user_agent="finerts",
            timeout=_TIMEOUT,
            http_cache=False,
            auto_retry=retry,
        )

    @staticmethod
    def of_app(app: str, key: str, installation: int) -> "Service":
        return Service(AppInstallationAuthStrategy(app, key, installation))

    def ask(self, method: Literal["GET", "POST", "PATCH"], path: str, **options: Any) -> Any:
        with _worded(path):
            return self._client.request(method, path, **options).json()

    def download(self, path: str, most: int) -> bytes:
        data = bytearray()
        with _worded(path), self._client as client:
            for chunk in client.request("GET", path, stream=True).iter_bytes():
                data += chunk
                if len(data) > most:
                    raise BuildError(f"`{path}` is larger than {most >> 20} MiB")
        return bytes(data)

    def sources(self, repository: str, commit: str) -> bytes:
        return self.download(f"/repos/{repository}/zipball/{commit}", 256 << 20)

    def start_check(self, repository: str, commit: str) -> int:
        body = {"name": CHECK_NAME, "head_sha": commit, "status": "in_progress"}
        return int(self.ask("POST", f"/repos/{repository}/check-runs", json=body)["id"])

    def end_check(
        self,
        repository: str,
        run: int,
        conclusion: str,
        title: str,
        summary: str,
        annotations: list[dict[str, Any]],
    ) -> None:
        output = {"title": title[:_LONGEST_TITLE], "summary": within(summary, _MOST_BYTES)}
        starts = range(0, max(len(annotations[:_MOST_ANNOTATIONS]), 1), _ANNOTATIONS_AT_ONCE)
        for start in starts:
            body: dict[str, Any] = {
                "output": output | {"annotations": annotations[start:][:_ANNOTATIONS_AT_ONCE]}
            }
            body |= {"status": "completed", "conclusion": conclusion} if start == starts[-1] else {}
            self.ask("PATCH", f"/repos/{repository}/check-runs/{run}", json=body)

    def report(self, repository: str, run: int, check: Mapping[str, Any], files: list[str]) -> None:
        """`files` are the paths of the repository's sources."""
        annotations = [
            {
                "path": path,
                "start_line": each["line"],
                "end_line": each["line"],
                "annotation_level": "failure",
                "title": each["member"][:_LONGEST_TITLE],
                "message": within(f"{headline(each)}\n\n{each['statements']}", _MOST_BYTES // 2),
            }
            for each in check["breaks"]
            for path in [p for p in files if each["file"] and f"/{p}".endswith(f"/{each['file']}")][
                :1
            ]
        ]
        page, failed = check_page(check), check["breaks"] or check["links"]
        self.end_check(
            repository,
            run,
            "failure" if failed else "success",
            page.title,
            as_markdown(page),
            annotations,
        )


@contextmanager
def _worded(path: str) -> Iterator[None]:
    try:
        yield
    except RequestFailed as error:
        raise BuildError(
            f"GitHub refuses `{path}`", f"status {error.response.status_code}"
        ) from error
    except GitHubException as error:
        raise BuildError(f"cannot ask GitHub for `{path}`", str(error)) from error
