"""All the work on one client, in a process of its own, on whichever machine it is given to."""

import json
import os
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path
from zipfile import BadZipFile

from finerts.build.maven.command import Maven
from finerts.build.sandbox import Limits, Sandbox
from finerts.ecosystem.downstream.judge import Judge
from finerts.ecosystem.downstream.suites import tasks_of, with_library
from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop, kept_folder, open_workshop
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.errors import BuildError, FinertsError
from finerts.facts.ecosystem import BrokenLink, Client, ClientResult
from finerts.facts.task import TestTask
from finerts.report.printer import Printer
from finerts.selection.linking import broken_links

COMPARE = "compare"


@dataclass(frozen=True)
class Job:
    client: Client
    versions: list[Version]
    technique: str
    """Or `COMPARE`."""
    limits: Limits

    def to_json(self, places: Mapping[str, str]) -> str:
        """`places` says where this machine has the library's jars."""
        versions = [
            (each.name, [places[p] for p in each.jars], [places[p] for p in each.dependencies])
            for each in self.versions
        ]
        return json.dumps([self.client, versions, self.technique, asdict(self.limits)])

    @staticmethod
    def from_json(text: str) -> "Job":
        client, versions, technique, limits = json.loads(text)
        return Job(Client(*client), [Version(*v) for v in versions], technique, Limits(**limits))


def _work(job: Job, workshop: Workshop, result: ClientResult) -> None:
    folder = kept_folder("client", job.client.path or job.client.name)
    # The store is beside the sandbox's folder, where the tests cannot write to it.
    sandbox = Sandbox(os.path.join(folder, "scratch"), workshop.jdk, job.limits)
    with open_project(folder, Maven(), Plugins(), Printer(quiet=True)) as project:
        shared = {
            name: getattr(workshop, name) for name in ("cache", "files", "roots", "summaries")
        }
        project = replace(project, **shared)
        os.makedirs(sandbox.folder, exist_ok=True)
        rates: list[Counter[str]] = [Counter() for _ in job.versions[1:]]
        is_client = False
        for task in tasks_of(job.client, workshop, sandbox):
            sandbox = replace(sandbox, jdk=task.jdk)
            judge = Judge(project, workshop, sandbox, result)
            for step, versions in zip(rates, pairwise(job.versions), strict=True):
                old, new = (with_library(task, each, versions[0], workshop) for each in versions)
                if not old.probed:
                    break
                is_client = True
                if job.technique == COMPARE:
                    step.update(judge.compare(old, new))
                else:
                    result.links += _links(workshop, old, new, versions[0])
                    judge.judge(old, new, job.technique)
        if not is_client:
            raise BuildError("it has no tests that depend on the library")
        result.rates = list(map(dict, rates)) if job.technique == COMPARE else []


def _links(workshop: Workshop, old: TestTask, new: TestTask, library: Version) -> list[BrokenLink]:
    packages = workshop.packages_in(library.jars)
    own = (root for root in old.project_roots if root not in (*old.probed, *old.test_folders))
    users = [name for root in own for name in workshop.users(root, packages)]
    then, now = (workshop.program(task.project_roots, task.class_path) for task in (old, new))
    return broken_links(then, now, users)


def _end_with_parent() -> None:
    """The test JVM then ends too, as its own input closes."""
    os.read(0, 1)
    os._exit(1)


def main(file: str) -> None:
    """The result replaces the job in its file."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    job = Job.from_json(Path(file).read_text("ascii"))
    result = ClientResult(job.client.name)
    try:
        with open_workshop() as workshop:
            _work(job, workshop, result)
    except FinertsError as error:
        result.error = ": ".join(filter(None, [error.what, error.cause]))
    except (OSError, BadZipFile) as error:
        result.error = str(error)
    except Exception:
        result.error = f"finerts has a fault\n{traceback.format_exc()}"
    Path(file).write_text(json.dumps(vars(result)), "ascii")
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
