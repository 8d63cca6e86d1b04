"""Reads a configured mojo of the compiler or the resources plugin."""

import os

from finerts.build.maven.surefire import Message, jdk_of
from finerts.build.model import CompileStep, ResourceCopy

_UNDERSTOOD = {
    *("source", "target", "release", "testSource", "testTarget", "testRelease", "encoding", "proc"),
    *("debug", "debuglevel", "parameters", "enablePreview", "optimize", "verbose", "implicit"),
    *("compilerArgs", "compilerArgument", "testCompilerArgument", "failOnWarning", "showWarnings"),
    *(
        "showDeprecation",
        "includes",
        "excludes",
        "testIncludes",
        "testExcludes",
        "skip",
        "skipMain",
    ),
    *("compileSourceRoots", "outputDirectory", "multiReleaseOutput", "useModulePath", "fork"),
    *("useIncrementalCompilation", "staleMillis", "meminitial", "maxmem", "outputTimestamp"),
    *("createMissingPackageInfoClass", "forceJavacCompilerUse", "forceLegacyJavacApi", "basedir"),
    *("generatedSourcesDirectory", "generatedTestSourcesDirectory", "compilerVersion"),
    *("showCompilationChanges", "buildDirectory", "moduleVersion"),
}


def compile_step(mojo: Message, session: Message) -> CompileStep | None:
    fields, is_test = mojo["fields"], mojo["goal"] == "testCompile"
    if fields.get("skip" if is_test else "skipMain"):
        return None

    def setting(name: str) -> str:
        for_tests = fields.get(f"test{name[0].upper()}{name[1:]}") if is_test else None
        return str(for_tests or fields.get(name) or "")

    output = fields.get("outputDirectory") or ""
    if fields.get("multiReleaseOutput"):
        output = os.path.join(output, "META-INF", "versions", setting("release"))
    class_path = fields.get("testPath" if is_test else "compilePath")
    prefix = ("testIncludes", "testExcludes") if is_test else ("includes", "excludes")
    build_folder = next(
        m["buildFolder"] for m in session["modules"] if m["folder"] == mojo["folder"]
    )
    step = CompileStep(
        module=mojo["folder"],
        roots=[os.path.normpath(root) for root in fields.get("compileSourceRoots") or ()],
        includes=fields.get(prefix[0]) or [],
        excludes=fields.get(prefix[1]) or [],
        output=os.path.normpath(output),
        class_path=class_path or fields.get("classpathElements") or [],
        options=_options(fields, {name: setting(name) for name in _BY_NAME}),
        status_folder=os.path.join(
            build_folder, "maven-status", mojo["plugin"], mojo["goal"], mojo["execution"]
        ),
    )
    step.reads_anything = not _UNDERSTOOD.issuperset(mojo["configured"])
    step.needs_build = _why_not_direct(mojo, session, step)
    return step


_BY_NAME = ("release", "source", "target", "encoding", "proc", "compilerArgument")


def _options(fields: Message, by_name: dict[str, str]) -> list[str]:
    options = []
    if fields.get("debug"):
        options.append(f"-g:{fields['debuglevel']}" if fields.get("debuglevel") else "-g")
    switches = {
        "parameters": "-parameters",
        "enablePreview": "--enable-preview",
        "showDeprecation": "-deprecation",
        "failOnWarning": "-Werror",
    }
    options += [option for name, option in switches.items() if fields.get(name)]
    if not (fields.get("showWarnings") or fields.get("showDeprecation")):
        options.append("-nowarn")
    if by_name["release"]:
        options += ["--release", by_name["release"]]
    for name in ("encoding",) if by_name["release"] else ("encoding", "source", "target"):
        options += [f"-{name}", by_name[name]] if by_name[name] else []
    options += [f"-proc:{by_name['proc']}"] if by_name["proc"] else []
    extra = [by_name["compilerArgument"], *(fields.get("compilerArgs") or ())]
    return options + [option for option in extra if option and not option.startswith("-J")]


def _why_not_direct(mojo: Message, session: Message, step: CompileStep) -> str:
    if unknown := mojo["configured"].keys() - _UNDERSTOOD:
        return f"the compiler's setting `{min(unknown)}` is in use"
    if not step.roots or not step.class_path:
        return f"version {mojo['version']} of the compiler plugin is not understood"
    toolchain = mojo["toolchain"] and os.path.dirname(os.path.dirname(mojo["toolchain"]))
    if toolchain and jdk_of(toolchain) != jdk_of(session["javaHome"]):
        return "it is compiled by a toolchain"
    main_is_module = mojo["goal"] == "testCompile" and any(
        os.path.isfile(os.path.join(entry, "module-info.class")) for entry in step.class_path[:2]
    )
    if (main_is_module and mojo["fields"].get("useModulePath", True)) or any(
        os.path.isfile(os.path.join(root, "module-info.java")) for root in step.roots
    ):
        return "it is compiled as a Java module"
    return ""


def resource_copies(mojo: Message) -> list[ResourceCopy]:
    def absolute(folder: str, path: str | None) -> str:
        return os.path.normpath(os.path.join(folder, path or ""))

    return [
        ResourceCopy(
            folder=absolute(mojo["folder"], resource["directory"]),
            output=absolute(mojo["fields"]["outputDirectory"], resource["targetPath"]),
            includes=resource["includes"],
            excludes=resource["excludes"],
            filtered=resource["filtering"],
        )
        for resource in ([] if mojo["fields"].get("skip") else mojo["resources"])
    ]
