"""What a static graph cannot see past. Each kind is a node of the member graph."""

import re
from collections import defaultdict

from finerts.facts.classes import INITIALISER, simple_name
from finerts.facts.references import Reference
from finerts.selection.program import Program
from finerts.selection.static.graph import MemberGraph

FINDS, INSPECTS, READS_FILES = "finds classes", "inspects classes", "reads files"
READS_PROPERTIES, SETS_PROPERTIES, SETS_DEFAULTS = (
    "reads properties",
    "sets properties",
    "sets defaults",
)

_JDK = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.")
_HARMLESS = re.compile(
    r"(org\.(junit|testng|opentest4j|hamcrest|apiguardian|slf4j|jspecify|jetbrains)|junit|kotlin|lombok)\."
    r"(?!.*([Rr]eflect|platform\.(suite|launcher|testkit|commons)|JUnitCore|TestNG#|beans\.|Guice))"
)
_FINDS = re.compile(
    r"java\.lang\.(Class#forName|\w*ClassLoader#(load|find|define)Class|ProcessBuilder|Runtime#(exec|load)"
    r"|System#load|Module|invoke\.MethodHandles\$Lookup#findClass)|java\.net\.(URLClassLoader|Socket#)"
    r"|java\.util\.(ServiceLoader|ResourceBundle)|java\.io\.ObjectInputStream|java\.beans\.XMLDecoder"
    r"|javax\.(tools|script|naming|xml\.bind|inject|persistence|enterprise|servlet|ws|validation)|jakarta\."
    r"|org\.(springframework|hibernate|jboss|glassfish|reflections|powermock|osgi|spockframework)\."
    r"|org\.(codehaus\.groovy|eclipse\.jetty|apache\.(catalina|camel|ibatis)|openjdk\.jmh|yaml)\."
    r"|io\.(quarkus|micronaut|cucumber|dropwizard|github\.classgraph)\.|groovy\.|clojure\."
    r"|com\.(google\.inject|google\.common\.reflect\.ClassPath|tngtech\.archunit|thoughtworks\.xstream)"
    r"|org\.junit\.(platform\.(suite|launcher|testkit)|runner\.JUnitCore)|org\.testng\.(TestNG#|.*Guice)"
)
_INSPECTS = re.compile(
    r"java\.lang\.(reflect\.(?!Array#|Modifier)|invoke\.|Package#|Class#(get(?!Name|SimpleName|Resource"
    r"|ClassLoader|ComponentType)|newInstance|is(Annotation|Sealed|Record)))|java\.beans\.|javax\.management"
    r"|java\.io\.Object(OutputStream|StreamClass)|java\.util\.concurrent\.atomic\.\w+Updater"
)
_FILES = re.compile(
    r"java\.io\.(File|RandomAccess)|java\.nio\.(file|channels)\.|java\.net\.UR|java\.util\.(zip|jar)\."
    r"|javax\.(xml|imageio)\."
)
_SETS_PROPERTIES = re.compile(r"java\.lang\.System#(setPropert|clearProperty|getProperties)")
_READS_PROPERTIES = re.compile(r"java\.lang\.(System#getPropert|(Boolean|Integer|Long)#get[BIL])")
_SETS_DEFAULTS = re.compile(r"java\.util\.(Locale|TimeZone)#setDefault")
_KINDS = {
    FINDS: _FINDS,
    INSPECTS: _INSPECTS,
    READS_FILES: _FILES,
    SETS_PROPERTIES: _SETS_PROPERTIES,
    READS_PROPERTIES: _READS_PROPERTIES,
    SETS_DEFAULTS: _SETS_DEFAULTS,
}
_STORES = re.compile(r"put|add|set|compute|merge|push|offer|remove|clear|register|increment|getAnd")


def blind_spots(reference: Reference) -> list[str]:
    name = f"{reference.owner}#{simple_name(reference.member)}"
    if reference.how in ("TYPE", "LITERAL"):
        return []
    nodes = [node for node, pattern in _KINDS.items() if pattern.match(name)]
    if not name.startswith(_JDK) and not _HARMLESS.match(name):
        nodes += [INSPECTS, READS_FILES]  # A library may do either with what it is handed.
    return nodes


def behind_annotation(name: str) -> list[str]:
    """An annotation from outside the project may hand the test to an extension or a container."""
    if name.startswith("org.junit.jupiter.params.provider.CsvFileSource"):
        return [READS_FILES]
    return blind_spots(Reference("INVOKESTATIC", name, ""))


def shared_fields(program: Program, graph: MemberGraph) -> dict[str, set[str]]:
    """The static fields that some method reads and leaves to others to fill, with those others."""
    readers: dict[str, set[str]] = defaultdict(set)
    writers: dict[str, set[str]] = defaultdict(set)
    for name, summary in graph.summaries.items():
        for key, member in summary.members.items():
            if "TSTATIC" not in member.references:
                continue
            references = program.references(name, key)
            stores = any(r.how.startswith("INVOKE") and _STORES.match(r.member) for r in references)
            for how, owner, field in references:
                declarers = program.declarers(owner, field) if how.endswith("TSTATIC") else []
                if not declarers or (key == INITIALISER and declarers[0].name == name):
                    continue
                holds = declarers[0].members[field].types[:1]
                is_mutable = bool(holds) and not _is_value(program, holds[0])
                writes = how == "PUTSTATIC" or (stores and is_mutable)
                (writers if writes else readers)[f"{declarers[0].name}#{field}"].add(
                    f"{name}#{key}"
                )
    return {field: its for field, its in writers.items() if readers[field] - its}


def _is_value(program: Program, name: str) -> bool:
    values = (
        r"java\.(lang\.(?!ThreadLocal|StringBu)|math|time|nio\.charset|util\.(regex|Locale))|.*Log"
    )
    return bool(re.match(values, name)) or "java.lang.Enum" in program.outside_supertypes(name)
