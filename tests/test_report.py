"""`finerts report`, as Markdown and in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.project import Project

from finerts.facts import results
from finerts.report.overview import overview_markdown, overview_page

MESSAGE = "</script><img src=x onerror=alert(1)> | *odd*"
FILES = {
    "main/Calc.java": "class Calc { static int one() { return 1; } static int two() { return 2; } }",
    "test/CalcTest.java": f"""class CalcTest {{ @Test void one() {{ assert Calc.one() == 1 : "{MESSAGE}"; }}
        @Test void two() throws Exception {{ Thread.sleep(300); assert Calc.two() == 2; }} }}""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"), FILES)
    assert "there is no run" in project.finerts("report").err
    project.record().edit("main/Calc.java", "return 1", "return 0")
    project.run()
    return project


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def test_the_figures(project):
    report = project.finerts("report", "--json").json
    assert report["changes"] == [{"member": "app.Calc#one()", "change": "edited"}]
    assert [(t["test"], t["status"]) for t in report["tests"]] == [
        ("app.CalcTest#one", "failed"),
        ("app.CalcTest#two", "not run"),
    ]
    assert [cost["member"] for cost in report["costs"]] == ["app.Calc#two()", "app.Calc#one()"]
    assert [run["saved_seconds"] >= 0.3 for run in report["runs"]] == [False, True]


def test_markdown_goes_to_the_job_summary(project, tmp_path):
    (summary := tmp_path / "summary").write_text("earlier\n")
    project.finerts("report", GITHUB_STEP_SUMMARY=str(summary))
    assert summary.read_text().startswith("earlier\n## finerts: Ran 1 of 2 tests")
    assert f"\n    java.lang.AssertionError: {MESSAGE}\n" in summary.read_text()


def test_the_page_shows_text_as_text_and_loads_nothing(project, page, tmp_path):
    project.finerts("report", "--out", str(tmp_path / "report.html"))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "report.html").as_uri())
    expect(page.locator("#failures")).to_contain_text(MESSAGE)
    expect(page.locator("#tests tbody tr").first).to_contain_text("app.Calc#one() changed")
    page.fill("#search", "TWO")
    expect(page.locator("#tests tbody tr")).to_have_count(1)
    expect(page.locator("#changes")).to_be_hidden()
    assert requests == [address]


def test_a_hundred_thousand_tests(page, tmp_path):
    tests = [
        results.TestRow(f"a.T{n // 9}#t{n}x", "task", "passed", 0.1, [f"why {n}"])
        for n in range(100_000)
    ]
    run = results.RunFigures(0, "build", 60.0, 0.0, len(tests), len(tests), 0)
    overview = results.Overview(run, [run], "", [], [], tests, [])
    assert len(overview_markdown(overview)) < 1 << 20
    (tmp_path / "large.html").write_text(overview_page(overview))
    page.goto((tmp_path / "large.html").as_uri())
    page.click("#tests button")
    expect(page.locator("#tests tbody tr")).to_have_count(100)
    page.fill("#search", "t99999x")
    expect(page.locator("#tests tbody tr")).to_have_count(1)
