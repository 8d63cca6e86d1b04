"""The `TEST-*.xml` reports, in Surefire's format."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from finerts.facts.recording import FAILED, SKIPPED, Case

_EMPTY_REPORT = "TEST-finerts.xml"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _reports(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [name for name in names if name.startswith("TEST-") and name.endswith(".xml")]


def remove_reports(folder: str) -> None:
    for name in _reports(folder):
        summary = name.removeprefix("TEST-").removesuffix(".xml") + ".txt"
        for path in (os.path.join(folder, name), os.path.join(folder, summary)):
            if os.path.exists(path):
                os.remove(path)


def leave_a_report(folder: str) -> None:
    """A CI job that publishes reports fails if there is none."""
    if not _reports(folder):
        os.makedirs(folder, exist_ok=True)
        with open(os.path.join(folder, _EMPTY_REPORT), "w", encoding="ascii") as file:
            file.write(
                '<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="finerts" tests="0"'
            )
            file.write(' failures="0" errors="0" skipped="0" time="0"/>\n')


def reported_classes(folder: str, since_ns: int) -> set[str]:
    """The classes for which a recent report lists a test."""
    found = set()
    for name in _reports(folder):
        path = os.path.join(folder, name)
        if os.stat(path).st_mtime_ns >= since_ns:
            with open(path, "rb") as file:
                if re.search(rb'<testsuite [^>]*\btests="[1-9]', file.read(4096)):
                    found.add(name.removeprefix("TEST-").removesuffix(".xml").partition("-")[0])
    return found


def read_cases(report: str) -> list[tuple[str, bool]]:
    """For each invocation, its `pkg.Class#method` and whether it failed."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True)
    with open(report, "rb") as file:
        suite = etree.fromstring(file.read() or b"<empty/>", parser)
    return [
        (
            case.get("classname", "") + "#" + re.split(r"[(\[]", case.get("name", ""))[0],
            any(child.tag in ("failure", "error") for child in case),
        )
        for case in (suite.iter("testcase") if suite is not None else ())
    ]


def write_reports(folder: str, cases: Iterable[Case]) -> None:
    from lxml import etree

    by_class = defaultdict(list)
    for case in cases:
        by_class[case.class_name].append(case)
    os.makedirs(folder, exist_ok=True)
    for class_name, its_cases in by_class.items():
        kinds = [_kind(case) for case in its_cases]
        suite = etree.Element(
            "testsuite",
            name=_text(class_name),
            time=f"{sum(case.micros for case in its_cases) / 1e6:.3f}",
            tests=str(len(kinds)),
            errors=str(kinds.count("error")),
            skipped=str(kinds.count("skipped")),
            failures=str(kinds.count("failure")),
        )
        for case, kind in zip(its_cases, kinds, strict=True):
            element = etree.SubElement(
                suite,
                "testcase",
                name=_text(case.name),
                classname=_text(class_name),
                time=f"{case.micros / 1e6:.3f}",
            )
            if kind == "skipped":
                etree.SubElement(element, kind)
            elif kind:
                thrown, _, message = _text(case.trace).partition("\n\tat ")[0].partition(": ")
                detail = etree.SubElement(element, kind, message=message, type=thrown.strip())
                detail.text = _text(case.trace)
        path = os.path.join(folder, "TEST-{}.xml".format(re.sub(r"[^\w.$]", "_", class_name)))
        with open(path, "wb") as file:
            file.write(
                etree.tostring(suite, encoding="UTF-8", xml_declaration=True, pretty_print=True)
            )


def _kind(case: Case) -> str:
    if case.status == FAILED:
        return "failure" if case.is_assertion else "error"
    return "skipped" if case.status == SKIPPED else ""


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
