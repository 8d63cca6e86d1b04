"""Takes the quickest way that is equal to the build: no JVM, a direct run, or the build tool."""

from finerts.build.direct.profile import Profile, Profiles
from finerts.build.model import BuildModel
from finerts.engine.direct import DirectRun
from finerts.engine.project import Project
from finerts.engine.round import MOST_ROUNDS, Options, Round
from finerts.engine.standby import Standby
from finerts.errors import NeedsBuildError
from finerts.facts.results import BUILD, NONE, Audit, Ran, RunResult
from finerts.report.words import exposure_line


def run(project: Project, options: Options, standby: Standby | None = None) -> Round:
    """A round may show that left-out tests read what a test newly left. Then another follows."""
    again: list[Ran] = []
    last: Round | None = None
    seconds: dict[str, float] = {}
    mode, standby = NONE, standby or Standby()
    for _ in range(MOST_ROUNDS):
        result = RunResult(mode, seconds=seconds, audit=Audit() if options.audit else None)
        this_round = Round(project, options, result, again)
        if last:
            this_round.exposed, result.changed = last.exposed, last.result.changed
        last = this_round
        try:
            _run_round(this_round, standby)
        finally:
            standby.discard()
            this_round.abandon()
        if not this_round.exposed or result.build_errors:
            break
        again, mode = result.ran, result.mode
        project.printer.note(exposure_line(sum(map(len, this_round.exposed.values()))))
    return this_round


def profiles_of(project: Project, options: Options) -> Profiles:
    return Profiles(project.root, options.arguments, project.cache, project.files, project.roots)


def _run_round(round_: Round, standby: Standby) -> None:
    if not round_.project.tool.has_direct_run:
        _build(round_, 0)
        return None
    profiles = profiles_of(round_.project, round_.options)
    sources, profile = profiles.sources(), profiles.load()
    try:
        if not round_.options.via_build:
            if profile is None:
                raise NeedsBuildError("no whole build with these arguments has been seen")
            return DirectRun(round_, profiles, standby).run(profile, sources)
    except NeedsBuildError as reason:
        round_.result.why_build = str(reason)
        round_.note(f"Going through Maven: {reason}")
    standby.discard()
    round_.runs.clear()
    return _through_build(round_, profiles, profile, sources)


def _through_build(
    round_: Round, profiles: Profiles, profile: Profile | None, sources: dict[str, str]
) -> None:
    from finerts.build.direct.proof import prepare_direct_runs, remove_doubtful_classes

    profiles.forget()
    if profile and profiles.changed(profile, sources):
        remove_doubtful_classes(profile.model)
    if (model := _build(round_, len(sources))).is_complete and not round_.result.build_errors:
        prepare_direct_runs(model, round_.project.files, round_.project.cache)
        _carry_over_launches(profile, model)
        profiles.save(model, sources)


def _build(round_: Round, size: int) -> BuildModel:
    project, result = round_.project, round_.result
    result.mode, round_.is_building = BUILD, True
    with round_.timed("build"):
        arguments = round_.options.arguments
        built = project.tool.build(project.root, arguments, round_, project.new_folder(), size)
    project.roots.forget()
    if not built.succeeded and (not result.has_failures or round_.lost_a_jvm):
        result.build_errors = built.errors or f"{project.tool.name} gave no reason"
    return built.model


def _carry_over_launches(profile: Profile | None, model: BuildModel) -> None:
    """A task that needed no JVM this time would start it as it did before."""
    earlier = {task.key: task for task in profile.model.tasks} if profile else {}
    for task in model.tasks:
        old = earlier.get(task.key)
        if (
            old
            and not task.framework
            and not old.module_options
            and (old.class_path, old.launch) == (task.class_path, task.launch)
            and not any(step.module_name for step in model.compiles)
        ):
            task.framework, task.runner_path = old.framework, old.runner_path
