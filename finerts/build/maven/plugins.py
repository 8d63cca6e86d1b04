"""What each Maven plugin means for a direct run. A plugin that is not listed rules it out."""

import os
import re
from enum import Enum


class Role(Enum):
    CHECKER = "gives a verdict or a report on the code, or only changes its layout"
    SETTING = "sets properties or writes metadata, which stay as they are"
    GENERATOR = "makes sources or resources from other files"
    COMPILER = "compiles another language"
    UNKNOWN = "may change class files"


_ROLES = {
    Role.CHECKER: """
        animal-sniffer apache-rat artifact:check-buildplan checkstyle cyclonedx
        dependency:analyze-only duplicate-finder editorconfig enforcer fmt
        forbiddenapis formatter git-code-format impsort jacoco:check jacoco:report japicmp
        license:check modernizer pmd revapi sortpom spotbugs spotless
        spring-javaformat tidy
    """,
    Role.SETTING: """
        bnd:bnd-process build-helper buildnumber bundle:manifest dependency:properties ekstazi
        flatten:flatten git-commit-id jacoco:prepare-agent jacoco:prepare-agent-integration
        spring-boot:build-info toolchains
    """,
    Role.GENERATOR: """
        antlr3 antlr4 avro dependency:copy dependency:copy-dependencies dependency:unpack javacc
        jaxb2:xjc jflex jsonschema2pojo openapi-generator properties protobuf remote-resources
        templating
    """,
    Role.COMPILER: """
        gmavenplus:addSources gmavenplus:addTestSources gmavenplus:compile gmavenplus:compileTests
        kotlin:compile kotlin:test-compile scala:add-source scala:compile scala:testCompile
    """,
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split()}
_INPUTS = {"dependency": ["pom.xml"], "remote-resources": ["**/appended-resources/**"]}
_PLAIN_ANT = {"target", "tasks", "copy", "fileset", "include", "exclude", "mkdir", "echo"}


def short_name(plugin: str) -> str:
    return re.sub(r"^maven-|-maven-plugin$|-plugin$", "", plugin)


def role_of(plugin: str, goal: str, configured: dict[str, str]) -> Role:
    name = short_name(plugin)
    if name == "antrun":
        # Copying files about, as Apache's parent poms do with the licence, touches no code.
        script = _script(configured) or "<unseen>"
        plain = _PLAIN_ANT.issuperset(re.findall(r"<(\w+)", script))
        return Role.GENERATOR if plain and not re.search("src|class|java", script) else Role.UNKNOWN
    if name == "proguard":
        # Given a folder of its own, it rewrites only the classes that other steps copy there.
        places = [configured.get(each, "classes").rstrip("/") for each in ("injar", "outjar")]
        apart = not any(re.search(r"(^|/)(test-)?classes(/|$)", place) for place in places)
        return Role.GENERATOR if apart and "assembly" not in configured else Role.UNKNOWN
    return _ROLE_OF.get(f"{name}:{goal}") or _ROLE_OF.get(name, Role.UNKNOWN)


def inputs_of(plugin: str, configured: dict[str, str]) -> list[str]:
    """Patterns for the project's files that a generator reads. Empty if they are not known."""
    script = _script(configured)
    if short_name(plugin) != "antrun":
        return (
            []
            if "appendedResourcesDirectory" in configured
            else _INPUTS.get(short_name(plugin), [])
        )
    names = re.findall(r'(?:<include name|\bincludes|\bfile)="([^"]*)"', script)
    filesets = re.findall(r"<fileset[^>]*/>|<fileset.*?</fileset>", script, re.DOTALL)
    if any("include" not in each for each in filesets) or any("${" in name for name in names):
        return ["**"]
    parts = (part for name in names for part in [name, *re.split("[, ]+", name)])
    return ["pom.xml", *(f"**/{os.path.basename(part) or '**'}" for part in parts)]


def _script(configured: dict[str, str]) -> str:
    return configured.get("target") or configured.get("tasks") or ""
