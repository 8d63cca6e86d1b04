"""Reads a configured mojo of the compiler or the resources plugin."""

import os
import re
from html import unescape
from pathlib import Path

from finerts.build.direct.changes import sources_among
from finerts.build.maven.surefire import Message
from finerts.build.model import CompileStep, ResourceCopy
from finerts.build.tool import jdk_of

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
    *("showCompilationChanges", "buildDirectory", "moduleVersion", "annotationProcessors"),
    *("annotationProcessorPaths", "annotationProcessorPathsUseDepMgmt"),
}
ERROR_PRONE = "-Xplugin:ErrorProne"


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
        working_folder=session["workingFolder"],
        roots=[os.path.normpath(root) for root in fields.get("compileSourceRoots") or ()],
        includes=fields.get(prefix[0]) or [],
        excludes=fields.get(prefix[1]) or [],
        output=os.path.normpath(output),
        class_path=class_path or fields.get("classpathElements") or [],
        options=_options(fields, {name: setting(name) for name in _BY_NAME}),
        status_folder=os.path.join(
            build_folder, "maven-status", mojo["plugin"], mojo["goal"], mojo["execution"]
        ),
        generated=fields.get(f"generated{'Test' * is_test}SourcesDirectory") or "",
        processor_path=mojo["processorPath"] or [],
    )
    _read_module(step, fields)
    step.needs_build = step.needs_build or _why_not_direct(mojo, session, step)
    return step


def runs_own_code(mojo: Message) -> str:
    """Why any change at all may alter what the step makes, if so."""
    if unknown := mojo["configured"].keys() - _UNDERSTOOD:
        return f"the compiler's setting `{min(unknown)}` is in use"
    fields = mojo["fields"]
    arguments = [fields.get("compilerArgument"), *(fields.get("compilerArgs") or ())]
    plugins = [each for each in arguments if "-Xplugin" in (each or "")]
    return "a compiler plugin is in use" if any(ERROR_PRONE not in p for p in plugins) else ""


def _read_module(step: CompileStep, fields: Message) -> None:
    """The plugin has split the class path by now, and added its own options for a patch."""
    own = sources_among(step, [os.path.join(root, "module-info.java") for root in step.roots])
    texts = [Path(path).read_text("utf-8", "replace") for path in own if os.path.isfile(path)]
    bare = re.sub(r"//[^\n]*|/\*.*?\*/", " ", "".join(texts), flags=re.DOTALL)
    step.module_name = "".join(re.findall(r"\bmodule\s+([\w.]+)\s*\{", bare)[:1])
    if "--patch-module" in step.options:
        at = step.options.index("--patch-module")
        step.module_name, _, patch = step.options[at + 1].partition("=")
        step.patch = [os.path.normpath(entry) for entry in patch.split(os.pathsep) if entry]
        del step.options[at : at + 2]
    if step.module_name:
        step.module_path = list(fields.get("modulepathElements") or ())
        step.class_path = list(fields.get("classpathElements") or ())
        if fields.get("modulepathElements") is None or fields.get("multiReleaseOutput"):
            step.needs_build = "it is compiled as a Java module, in a way that is not understood"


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
    if processors := fields.get("annotationProcessors"):
        options += ["-processor", ",".join(processors)]
    extra = [by_name["compilerArgument"], *(fields.get("compilerArgs") or ())]
    return options + [each for each in extra if each and not each.startswith(("-J", ERROR_PRONE))]


def _why_not_direct(mojo: Message, session: Message, step: CompileStep) -> str:
    unresolved = mojo["fields"].get("annotationProcessorPaths") and not step.processor_path
    if not step.roots or not (step.class_path or step.module_name) or unresolved:
        return f"version {mojo['version']} of the compiler plugin is not understood"
    toolchain = mojo["toolchain"] and os.path.dirname(os.path.dirname(mojo["toolchain"]))
    if toolchain and jdk_of(toolchain) != jdk_of(session["javaHome"]):
        return "it is compiled by a toolchain"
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
            marks=_marks_of_filtering(mojo["fields"]),
        )
        for resource in ([] if mojo["fields"].get("skip") else mojo["resources"])
    ]


def _marks_of_filtering(fields: Message) -> list[str]:
    """A delimiter is written `${*}`, or `@` for both ends."""
    listed = [each or "${*}" for each in fields.get("delimiters") or ()]
    defaults = ["${*}", "@"] if fields.get("useDefaultDelimiters", True) or not listed else []
    marks = [each.partition("*")[0] for each in listed + defaults]
    encodings = f"{fields.get('encoding')} {fields.get('propertiesEncoding')}"
    if fields.get("mavenFilteringHints") or re.search("16|32|IBM", encodings):
        return [""]
    return [*marks, *filter(None, [fields.get("escapeString")])]


def moved_files(mojo: Message) -> list[ResourceCopy]:
    """What the copy-rename plugin moves or copies, as copies that only the build can make."""
    configured = mojo["configured"]
    names = [
        (
            re.findall(rf"<{end}>([^<]+)</", configured.get("fileSets", ""))
            or [configured.get(end, "")]
        )
        for end in ("sourceFile", "destinationFile")
    ]
    copies = []
    for pair in zip(*names, strict=False):
        paths = (os.path.normpath(os.path.join(mojo["folder"], unescape(n.strip()))) for n in pair)
        (folder, name), (output, new_name) = map(os.path.split, paths)
        places = (
            [(folder, output, name)]
            if name == new_name
            else [(folder, folder, name), (output, output, new_name)]
        )
        copies += [ResourceCopy(f, o, [n], [], filtered=True) for f, o, n in places]
    return copies
