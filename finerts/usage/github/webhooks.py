"""Takes GitHub's deliveries: checks the signature, queues a job, and answers at once."""

import hmac
import json
import re
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from finerts.usage.github.api import CHECK_NAME, REPOSITORY
from finerts.usage.github.queue import Job, Queue

MOST_BYTES = 25 << 20
_ACTIONS = {
    "pull_request": ("opened", "reopened", "synchronize"),
    "check_suite": ("requested", "rerequested"),
    "check_run": ("rerequested",),
}


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def job_for(event: str, delivery: str, payload: dict[str, Any]) -> Job | None:
    """A fork's pushes make no check suite, so pull requests are followed too."""
    if payload.get("action") not in _ACTIONS.get(event, ()):
        return None
    about, repository = payload[event], payload["repository"]
    if event == "check_run" and about["name"] != CHECK_NAME:
        return None
    suite = about.get("check_suite", about)
    requests = [about] if event == "pull_request" else about["pull_requests"]
    head = about["head"]["sha"] if event == "pull_request" else about["head_sha"]
    base = requests[0]["base"]["ref"] if requests else repository["default_branch"]
    if not requests and suite.get("head_branch") == base:
        base = suite["before"]
    if not re.fullmatch(
        f"{REPOSITORY} [0-9a-f]{{40,64}}", f"{repository['full_name']} {head}", re.ASCII
    ):
        raise ValueError("it names no repository and commit")
    return Job(
        delivery, int(payload["installation"]["id"]), repository["full_name"], head, str(base)
    )


def server(host: str, port: int, secret: str, queue: Queue) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self) -> None:
            status, text = self._take()
            self.send_response(status)
            self.send_header("Content-Type", "text/plain")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())

        def _take(self) -> tuple[int, str]:
            length = self.headers.get("Content-Length", "")
            if not re.fullmatch("[0-9]{1,12}", length) or int(length) > MOST_BYTES:
                return 413, "a delivery has a length of at most 25 MiB"
            body = self.rfile.read(int(length))
            if not is_signed(secret, body, self.headers.get("X-Hub-Signature-256", "")):
                return 401, "the signature is wrong"
            event, delivery = (self.headers.get(f"X-GitHub-{n}", "") for n in ("Event", "Delivery"))
            try:
                payload = json.loads(body)
                job = job_for(event, delivery, payload)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                return 400, "it is not the JSON of this event"
            is_new = job and queue.add(job, again=payload["action"] == "rerequested")
            return (202, "queued") if is_new else (200, "nothing to do")

        def log_message(self, format: str, *args: object) -> None:
            """Each job is logged, and not each request."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    return Server((host, port), Handler)
