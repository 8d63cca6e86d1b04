"""`finerts downstream`, on small libraries and clients that are published for the occasion."""

import os
import signal
import socket
import time
from pathlib import Path

import pytest
from support.project import JUNIT4, JUNIT5, TESTNG, Outcome, Project
from support.servers import serving

from finerts.build.sandbox import why_not_isolated

TEXT = """public class Text {
    public static final java.util.List<String> WORDS = java.util.Arrays.asList("a");
    public static String loud(String s) { return s.toUpperCase(); }
    public static int length(String s) { return s.length(); }
    public static int wrong() { return 0; }
    public static void old() {}
}"""
CHANGES = {
    "2": {"toUpperCase": "toLowerCase", "return 0": "return 1", '"a"': '"b"'},
    "3": {"public static void old() {}": ""},
    "4": {"return s.length();": "while (true) {}"},
}


def text(version):
    source = TEXT
    for old, new in CHANGES.get(version, {}).items():
        source = source.replace(old, new)
    return {"lib.Text": source, "lib.Unused": f"public class Unused {{ int n = {version}; }}"}


def publish_client(repository, name, framework, body, main="", needs="lib:1"):
    package = {
        JUNIT4: "org.junit",
        JUNIT5: "org.junit.jupiter.api",
        TESTNG: "org.testng.annotations",
    }
    sources = {f"{name}.Main": f"public class Main {{ {main} }}"}
    tests = {
        f"{name}.MainTest": f"import {package[framework]}.Test; import lib.*; public class MainTest {{ {body} }}"
    }
    return repository.publish(f"{name}:1", sources, [needs], tests, [framework])


@pytest.fixture(scope="module")
def world(repository, tmp_path_factory):
    for version in "1234":
        repository.publish(f"lib:{version}", text(version))
    words = "public class Words { public static String first() { return lib.Text.WORDS.get(0); } }"
    repository.publish("middle:1", {"middle.Words": words}, ["lib:1"])
    publish_client(
        repository,
        "direct",
        JUNIT4,
        """
        @Test public void shouts() { assert Main.shout().equals("HI"); }
        @Test public void counts() { assert Text.length("hi") == 2; }
        @Test public void wasWrong() { assert Text.wrong() == 1; }
        @Test public void neverPasses() { assert false; }
        @Test public void alone() {}""",
        'static String shout() { return lib.Text.loud("hi"); } void unused() { lib.Text.old(); }',
    )
    publish_client(
        repository,
        "distant",
        JUNIT5,
        """
        @Test void one() { assert middle.Words.first().equals("a"); }
        @Test void two() { assert middle.Words.first().equals("a"); }""",
        needs="middle:1",
    )
    publish_client(repository, "calm", TESTNG, "@Test public void calls() { Text.old(); }")
    project = Project(tmp_path_factory.mktemp("downstream"), {})
    project.write({"pom.xml": None})
    return project


def downstream(world, repository, new, clients, *words, **env):
    named = [word for name in clients.split() for word in ("--client", repository(f"{name}:1"))]
    versions = ["--old", repository("lib:1"), "--new", repository(f"lib:{new}")]
    return world.finerts("downstream", *versions, *named, *words, **env)


def findings(outcome):
    clients = outcome.json["clients"]
    assert not any(each["error"] for each in clients), clients
    return {f["test"].split("#")[-1]: f["verdict"] for each in clients for f in each["findings"]}


ON_2 = {"shouts": "regressed", "wasWrong": "fixed", "neverPasses": "already failing"}
ON_2 |= {"one": "regressed", "two": "regressed"}


def test_it_runs_only_what_is_affected_and_names_the_cause(world, repository):
    for _ in range(2):
        outcome = downstream(world, repository, 2, "direct distant calm", "--json")
        assert (outcome.status, findings(outcome)) == (1, ON_2)
    by_name = {each["client"].split(":")[1]: each for each in outcome.json["clients"]}
    assert by_name["direct"]["selected"] < by_name["direct"]["tests"] == 5
    assert "record" not in by_name["direct"]["seconds"]
    assert by_name["calm"]["verdict"] == "passes"
    shouts = next(each for each in by_name["direct"]["findings"] if each["verdict"] == "regressed")
    assert shouts["changes"][0] == "`lib.Text#loud(String)` changed"


@pytest.mark.parametrize("technique", ["JJ", "CCst"])
def test_other_techniques_give_the_same_verdicts(world, repository, technique):
    outcome = downstream(world, repository, 2, "direct distant", "--json", "--technique", technique)
    assert findings(outcome) == ON_2


def test_a_removed_member_no_longer_links_whether_or_not_a_test_runs_it(world, repository):
    page = world.root / "out" / "page.html"
    outcome = downstream(world, repository, 3, "direct calm", "--markdown", "--html", str(page))
    assert outcome.status == 1
    assert outcome.out.startswith("## Tried 2 clients: 2 no longer links")
    assert (
        "<code>lib.Text#old()</code> was removed; <code>direct.Main#unused()</code>"
        in page.read_text()
    )


def test_a_test_that_now_hangs_is_a_regression(world, repository):
    outcome = downstream(world, repository, 4, "direct", "--json", "--time-limit", "18")
    assert findings(outcome)["counts"] == "regressed"


def test_compare_walks_the_releases_between(world, repository):
    rates = downstream(world, repository, 3, "direct", "--json", "--compare").json["clients"][0][
        "rates"
    ]
    assert [step["JJ"] for step in rates] == [3, 3]
    assert all(
        step["finerts"] < step["CCdyn"] == step["CCst"] == step["CJst"] == 3 for step in rates
    )


def test_a_failure_that_does_not_repeat_is_flaky(world, repository):
    publish_client(
        repository,
        "moody",
        JUNIT4,
        """@Test public void once() throws Exception {
        assert Text.wrong() == 0 || !new java.io.File("seen").createNewFile(); }""",
    )
    outcome = downstream(world, repository, 2, "moody", "--json")
    assert (outcome.status, findings(outcome)) == (0, {"once": "flaky"})


@pytest.mark.skipif(bool(why_not_isolated()), reason="the system has no user namespaces")
def test_clients_see_no_token_no_file_and_no_server_of_the_user(world, repository, tmp_path):
    (secret := tmp_path / "secret").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        publish_client(
            repository,
            "nosy",
            JUNIT4,
            f"""
            @Test public void token() {{ Text.old(); assert System.getenv("A_TOKEN") != null; }}
            @Test public void file() {{ assert new java.io.File("{secret}").exists(); }}
            @Test public void jar() throws Exception {{ new java.io.FileOutputStream("{repository.jar("lib:1")}", true); }}
            @Test public void server() throws Exception {{ new java.net.Socket("127.0.0.1", {server.getsockname()[1]}); }}
            @Test public void exits() {{ System.exit(0); }}
            @Test public void scratch() throws Exception {{ java.io.File.createTempFile("abc", ""); }}""",
        )
        outcome = downstream(world, repository, 2, "nosy", "--json", A_TOKEN="a secret token")
    assert findings(outcome) == dict.fromkeys(
        ["token", "file", "jar", "server", "exits"], "already failing"
    )


def test_a_folder_is_a_client_and_the_working_tree_is_the_new_version(world, repository, tmp_path):
    source = "src/main/java/lib/Text.java"
    library = Project(tmp_path / "library", {source: f"package lib; {TEXT}"}).commit()
    library.edit(source, "toUpperCase", "trim")
    test = 'class LoudTest { @Test void loud() { assert lib.Text.loud("a").equals("A"); } @Test void other() {} }'
    client = Project(
        tmp_path / "client", {"test/LoudTest.java": test}, [JUNIT5, repository("lib:1")]
    )
    listing = tmp_path / "clients.txt"
    listing.write_bytes("\ufeff# ours\r\nclient/my project ü  # the app\r\n".encode())
    outcome = library.finerts("downstream", "--old", "HEAD", "--clients", str(listing), "--json")
    assert findings(outcome) == {"loud": "regressed"}
    assert outcome.json["clients"][0]["selected"] == 1
    assert not any(
        (each.root / name).exists() for each in (library, client) for name in ("target", ".mrts")
    )


def test_clients_and_their_clients_are_found_on_ecosystems(world, repository):
    dependents, asked = {"lib": ["middle"], "middle": ["distant"]}, []

    def answer(method, path, headers, body):
        asked.append(path)
        if len(asked) == 1:
            return 429, []
        if path.endswith("/registries"):
            return 200, [
                {"name": "npm", "ecosystem": "npm"},
                {"name": "jars", "ecosystem": "maven", "default": True},
            ]
        name = path.partition("/dependent_packages")[0].rpartition("%3A")[2]
        names = dependents.get(name, []) if path.endswith("page=1") and "/jars/" in path else []
        return 200, [
            {"name": f"{repository.group}:{each}", "latest_release_number": "1"} for each in names
        ]

    with serving(answer) as address:
        words = ["--discover", "ecosyste.ms", "--unsandboxed"]
        outcome = downstream(world, repository, 2, "", *words, FINERTS_ECOSYSTEMS_URL=address)
    assert outcome.out.endswith("Tried 1 client: 1 regressed\n"), outcome.err
    assert "CC BY-SA" in outcome.out


def test_a_client_that_cannot_run_costs_only_itself(world, repository):
    outcome = downstream(world, repository, 2, "middle calm", "--json")
    assert outcome.status == 3
    assert [each["verdict"] for each in outcome.json["clients"]] == ["could not run", "passes"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no client was named"),
        (["--client", "nothing"], "`nothing` is not a client"),
        (["--clients", "none.txt"], "cannot read `none.txt`"),
        (["--client", "a:b:1", "--new", "missing.jar"], "there is no such file"),
    ],
)
def test_wrong_usage_names_its_cause(world, repository, words, message):
    outcome = downstream(world, repository, 2, "", *words)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_cluster_that_loses_a_worker_gives_the_same_verdicts(world, repository, tmp_path):
    from distributed import Client, LocalCluster

    clients = [
        word
        for name in ("direct", "distant", "calm")
        for word in ("--client", repository(f"{name}:1"))
    ]
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "env": {"XDG_CACHE_HOME": str(tmp_path)},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as dask,
    ):
        pids = dask.run(os.getpid)
        versions = ["--old", repository("lib:1"), "--new", repository("lib:2")]
        process = world.start(
            "downstream", *versions, *clients, "--json", "--scheduler", cluster.scheduler_address
        )
        while not list(Path(tmp_path).glob("finerts/*/scratch/run-*")):
            assert process.poll() is None, process.communicate()
            time.sleep(0.02)
        busy = next(worker for worker, keys in dask.processing().items() if keys)
        os.kill(pids[busy], signal.SIGKILL)
        out, err = process.communicate(timeout=300)
    assert findings(Outcome(process.returncode, out, err)) == ON_2
