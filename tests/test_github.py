"""The check run, the App and code search, against a fake of GitHub on loopback."""

import hmac
import json
import time
import urllib.error
import urllib.request

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from support.github import GitHub, valid
from support.project import Project, pom
from support.servers import serving

from finerts.build.sandbox import why_not_isolated
from finerts.usage.github.api import Service
from finerts.usage.github.webhooks import is_signed, job_for

SOURCE = "src/main/java/lib/Dice.java"
DICE = "public class Dice {\n  public static int roll() { return 4; } }"
CLIENT = "public class Game { int play() { return lib.Dice.roll(); } }"
BASE, HEAD = "a" * 40, "b" * 40
isolated = pytest.mark.skipif(bool(why_not_isolated()), reason="the system has no user namespaces")


@pytest.fixture(scope="module")
def project(repository, tmp_path_factory):
    repository.publish("lib:1", {"lib.Dice": DICE})
    repository.publish("game:1", {"game.Game": CLIENT}, ["lib:1"])
    made = Project(
        tmp_path_factory.mktemp("github"), {SOURCE: f"package lib; {DICE.replace('4', '5')}"}, ()
    )
    assert (
        made.finerts(
            "usage", "mine", "--library", repository("lib:1"), "--client", repository("game:1")
        ).status
        == 0
    )
    return made


def test_the_signature_of_githubs_own_example():
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed("It's a Secret to Everybody", b"Hello, World!", signature)
    assert not any(
        is_signed("It's a Secret to Everybody", b"Hello, World", each)
        for each in (signature, "", "é")
    )


@pytest.mark.parametrize("may_write", [True, False])
def test_in_actions_it_writes_the_summary_and_a_check_run(project, repository, tmp_path, may_write):
    (event := tmp_path / "event.json").write_text(json.dumps(pull_request()))
    with serving(github := GitHub(may_write=may_write)) as address:
        names = {
            "ACTIONS": "true",
            "TOKEN": "t",
            "REPOSITORY": "owner/lib",
            "SHA": "merge",
            "API_URL": address,
        }
        names |= {
            "EVENT_PATH": str(event),
            "STEP_SUMMARY": str(tmp_path / "summary"),
            "WORKSPACE": str(project.root),
        }
        outcome = project.finerts(
            "usage",
            "check",
            "--old",
            repository("lib:1"),
            **{f"GITHUB_{n}": v for n, v in names.items()},
        )
    assert (outcome.status, "made no check run" in outcome.err) == (1, not may_write), outcome.err
    assert "assertEquals(4, Dice.roll());" in (tmp_path / "summary").read_text()
    seen = [
        (
            run["head_sha"],
            run["conclusion"],
            [(a["path"], a["start_line"]) for a in run["annotations"]],
        )
        for run in github.runs
    ]
    assert seen == [(HEAD, "failure", [(SOURCE, 2)])] * may_write


def test_a_large_report_stays_within_the_limits(monkeypatch):
    found = {
        "member": "a.B#f()",
        "old": "é" * 200,
        "new": "",
        "input": "",
        "pattern": "",
        "changes": [],
        "clients": {},
    }
    found |= {"statements": "é" * 40_000, "file": "a/B.java", "line": 1}
    check = {
        "breaks": [found] * 120,
        "links": [],
        "accepted": [],
        "cases": 1,
        "old": "1",
        "new": "2",
        "patterns": {"total": 1, "affected": 1},
    }
    with serving(github := GitHub()) as address:
        monkeypatch.setenv("GITHUB_API_URL", address)
        service = Service("token")
        service.report("owner/lib", service.start_check("owner/lib", HEAD), check, ["src/a/B.java"])
    (run,) = github.runs
    assert (len(run["annotations"]), run["status"]) == (120, "completed")
    assert len(run["output"]["summary"].encode()) <= 65_535


AROUND = {
    "repository": {"full_name": "owner/lib", "default_branch": "main"},
    "installation": {"id": 7},
}


def pull_request():
    return valid(
        "WebhookPullRequestSynchronize",
        pull_request={"head": {"sha": HEAD}, "base": {"ref": "main"}},
        **AROUND,
    )


def test_a_push_and_a_rerun_are_jobs_too():
    suite = {"head_sha": HEAD, "head_branch": "main", "before": BASE}
    pushed = valid("WebhookCheckSuiteRequested", check_suite=suite, **AROUND)
    assert job_for("check_suite", "1", pushed)[1:5] == (7, "owner/lib", HEAD, BASE)
    run = {"name": "finerts usage", "head_sha": HEAD, "check_suite": {"head_branch": "topic"}}
    again = valid("WebhookCheckRunRerequested", check_run=run, **AROUND)
    assert job_for("check_run", "2", again).base == "main"
    assert job_for("ping", "3", {}) is None


def deliver(port, payload, secret="s3cret", delivery="1"):
    body = json.dumps(payload).encode()
    headers = {"X-GitHub-Event": "pull_request", "X-GitHub-Delivery": delivery}
    headers["X-Hub-Signature-256"] = (
        "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    )
    try:
        return urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}", body, headers), timeout=10
        ).status
    except urllib.error.HTTPError as error:
        return error.code


@isolated
def test_the_app_survives_a_kill_and_keeps_its_secrets(project, tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (pem := tmp_path / "key.pem").write_bytes(key)
    words = [
        "usage",
        "serve",
        "--app-id",
        "1",
        "--key",
        str(pem),
        "--port",
        "0",
        "--state",
        str(tmp_path / "state"),
    ]
    assert "without a webhook secret" in project.finerts(*words).err
    # This build would not compile if it could see the key or a variable of the server.
    seen = "".join(
        f"<profile><id>{n}</id><activation>{when}</activation><properties><maven.compiler.release>1</maven.compiler.release></properties></profile>"
        for n, when in enumerate(
            [
                f"<file><exists>{pem}</exists></file>",
                "<property><name>env.A_TOKEN</name></property>",
            ]
        )
    )
    base = {"pom.xml": pom(), SOURCE: f"package lib; {DICE}"}
    head = {
        "pom.xml": pom(rest=f"<profiles>{seen}</profiles>"),
        SOURCE: project.path(SOURCE).read_text(),
    }
    base["finerts-usage/patterns.json"] = project.path("finerts-usage/patterns.json").read_text()
    with serving(
        github := GitHub({f"owner/lib/{BASE}": base, f"owner/lib/{HEAD}": head})
    ) as address:
        for is_first in (True, False):
            server = project.start(
                *words, FINERTS_WEBHOOK_SECRET="s3cret", GITHUB_API_URL=address, A_TOKEN="t"
            )
            try:
                host, port = server.stderr.readline().split()[-1].split(":")
                statuses = [
                    deliver(port, pull_request(), "wrong"),
                    deliver(port, []),
                    deliver(port, pull_request()),
                ]
                assert (host, statuses) == ("127.0.0.1", [401, 400, 202 if is_first else 200])
                if is_first:
                    while len(github.tokens) < 2:
                        time.sleep(0.01)
                else:
                    assert server.stderr.readline().endswith(": breaks\n"), github.runs
            finally:
                server.kill()
                server.communicate()
    assert (github.runs[-1]["conclusion"], github.runs[-1]["annotations"][0]["path"]) == (
        "failure",
        SOURCE,
    )


@isolated
def test_code_search_checks_the_version_and_builds_the_sources(project, repository, tmp_path):
    def uses(version, source=CLIENT):
        text = pom(repository("lib:${it}")).replace(
            "<properties>", f"<properties><it>{version}</it>"
        )
        return {"pom.xml": text, "src/main/java/Game.java": source}

    sources = {
        "one/game/HEAD": uses(1),
        "two/older/HEAD": uses(0),
        "three/broken/HEAD": uses(1, "class {"),
    }
    with serving(GitHub(sources)) as address:
        words = [
            "--library",
            repository("lib:1"),
            "--discover",
            "github",
            "--folder",
            str(tmp_path),
            "--json",
        ]
        outcome = project.finerts("usage", "mine", *words, GITHUB_TOKEN="t", GITHUB_API_URL=address)
    assert [each["uses"] for each in outcome.json["patterns"]] == [
        {"one/game": "Game#play(), line 1"}
    ]
    assert "left out `three/broken`" in outcome.err
