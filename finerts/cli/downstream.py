"""`finerts downstream`."""

import os

import click

from finerts.build.sandbox import Limits, require_isolation, why_not_isolated
from finerts.cli import library
from finerts.cli.pages import Form, form_options
from finerts.ecosystem.clients import ECOSYSTEMS, ECOSYSTEMS_CREDIT, LOCAL, named_clients
from finerts.ecosystem.downstream.driver import Downstream, with_tests
from finerts.ecosystem.downstream.job import COMPARE
from finerts.errors import Exit, UsageError
from finerts.facts.ecosystem import DEFAULT, TECHNIQUES
from finerts.report.ecosystem import comparison_page, downstream_document, downstream_page

_SOURCES = click.Choice([LOCAL, ECOSYSTEMS])
_POSITIVE = click.IntRange(1, 10**6)


@click.command(context_settings={"show_default": True})
@library.version_options
@library.client_options
@click.option("--discover", multiple=True, type=_SOURCES, help="Where to look for more clients.")
@click.option("--technique", type=click.Choice(TECHNIQUES), default=DEFAULT)
@click.option("--compare", is_flag=True, help="Print what each technique selects at each step.")
@click.option(
    "--jobs", type=_POSITIVE, metavar="N", help="Clients at a time. By default, one a core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the clients on this Dask cluster.")
@click.option(
    "--time-limit",
    type=_POSITIVE,
    default=Limits.seconds,
    metavar="SECONDS",
    help="For one run of one client's tests.",
)
@click.option(
    "--memory", type=_POSITIVE, default=Limits.megabytes, metavar="MB", help="Each test JVM's heap."
)
@form_options
def downstream(
    old: str,
    new: str,
    names: tuple[str, ...],
    files: tuple[str, ...],
    max_clients: int,
    unsandboxed: bool,
    discover: tuple[str, ...],
    technique: str,
    compare: bool,
    jobs: int | None,
    scheduler: str | None,
    time_limit: int,
    memory: int,
    form: Form,
    build_arguments: tuple[str, ...],
) -> Exit:
    """Run those of a library's clients' tests that a change from A to B affects."""
    printer = form.printer
    clients = named_clients(names, files, needed=not discover)
    if discover and not (unsandboxed or scheduler):
        require_isolation("clients that you did not name")
    if not scheduler and (reason := why_not_isolated()):
        printer.warn(f"the clients' tests can reach your files and the network: {reason}")
    with library.library_work(build_arguments, printer) as (workshop, finder):
        steps = finder.between(old, new) if compare else [old, new]
        versions = finder.named(steps)
        for source in discover:
            known = {client.name for client in clients}
            more = with_tests(source, versions[0], workshop, max_clients)
            clients += [client for client in more if client.name not in known]
        if not clients:
            raise UsageError("no client with published tests was found")
        limits = Limits(time_limit, memory, must_isolate=not unsandboxed)
        how, processes = COMPARE if compare else technique, jobs or os.cpu_count() or 1
        results = []
        for each in Downstream(workshop, versions, how, limits, processes, scheduler).results(
            clients
        ):
            results.append(each)
            verdict = "compared" if compare and not each.error else each.verdict
            printer.note(f"[{len(results)}/{len(clients)}] {each.client}: {verdict}")
    credit = ECOSYSTEMS_CREDIT * (ECOSYSTEMS in discover)
    page = (comparison_page if compare else downstream_page)(steps, results, credit)
    form.show(page, downstream_document(steps, results))
    if any(each.is_broken for each in results):
        return Exit.TESTS_FAILED
    return Exit.BUILD_FAILED if any(each.error for each in results) else Exit.OK
