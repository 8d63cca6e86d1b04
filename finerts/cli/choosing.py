"""The options that choose how tests are selected."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from finerts.build.direct.changes import is_prose
from finerts.cli.common import Command
from finerts.engine import runner
from finerts.engine.project import Project, open_project
from finerts.engine.round import Options
from finerts.errors import BuildError, UsageError
from finerts.report.printer import Printer

_SOURCE = re.compile(r"(.*/)?src/\w+/(java|kotlin|groovy|scala)/.*\.(java|kt|groovy|scala)")

technique_option = click.option(
    "--technique",
    metavar="NAME",
    default="finerts",
    help="finerts, ekstazi, fine-ekstazi, starts or fine-starts.",
)


def choosing_options(command: Command) -> Command:
    return click.option(
        "--since", metavar="REV", help="Select statically, by comparing with a git revision."
    )(technique_option(command))


@contextmanager
def chosen(
    project: Project, options: Options, technique: str, since: str | None
) -> Iterator[Options]:
    if technique == "finerts" and since is None:
        yield options
        return
    options = replace(options, technique=project.plugins.technique(technique))
    if since is None:
        yield options
        return
    if options.technique and not options.technique.is_static:
        raise UsageError(f"`{technique}` needs a recording, so it does not go with `--since`")
    from finerts.engine.views import Revision
    from finerts.history.repository import Repository

    repository = Repository(project.root)
    commit, copy = repository.commit(since), os.path.join(project.cache.folder, "since")
    project.printer.note(f"Building `{since}` to compare with")
    if project.cache.get("since") != commit.sha or not os.path.isdir(copy):
        project.cache.put("since", None)
        project.cache.save()
        repository.check_out(commit, copy, clean=True)
        project.cache.put("since", commit.sha)
    root = os.path.realpath(repository.root_in(copy))
    if not any(os.path.isfile(os.path.join(root, name)) for name in project.tool.files):
        yield replace(options, since=Revision(since, {}, []))
        return
    printer = Printer(project.printer.verbose, quiet=True)
    with open_project(root, project.tool, project.plugins, printer, read_only=True) as old:
        failure, tasks = f"`{since}` does not build", {}
        try:
            built = runner.run(old, Options(options.arguments, options.via_build, dry=True))
            tasks = {key: run.present for key, run in built.runs.items()}
            failure *= bool(built.result.build_errors)
        except BuildError:
            pass
        before, after = (runner.profiles_of(each, options).sources() for each in (old, project))
        names = {name for name, _ in before.items() ^ after.items()}
        others = [n for n in sorted(names) if not (_SOURCE.fullmatch(n) or is_prose(n))]
        yield replace(
            options, since=Revision(since, tasks, repository.not_ignored(others), failure)
        )
