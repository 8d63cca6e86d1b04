"""What Maven reads outside the project. A change there must not pass for no change."""

import pytest
from support.jdks import JDKS
from support.project import JUNIT5, Project, plugin, pom
from support.repository import dependency

LIMIT = {
    "test/LimitTest.java": "class LimitTest { @Test void limit() { assert lib.Limit.most() == 1; } }"
}
MODE = {
    "test/ModeTest.java": 'class ModeTest { @Test void mode() { assert System.getProperty("mode") == null; } }'
}


def reading_from_outside(tmp_path, fileset):
    script = f'<target><copy todir="target/classes" overwrite="true">{fileset}</copy></target>'
    files = {
        "../shared/limit.txt": "1",
        "test/LimitTest.java": """class LimitTest { @Test void limit() throws Exception {
            assert getClass().getResourceAsStream("/limit.txt").read() == '1'; } }""",
    }
    ant = plugin("maven-antrun-plugin:3.1.0", "run", phase="validate", configuration=script)
    return Project(tmp_path, files, plugins=ant)


def test_a_file_outside_the_project_that_a_plugin_names_is_watched(tmp_path):
    project = reading_from_outside(tmp_path, '<fileset dir="../shared"/>').record()
    assert project.run().mode == "none"
    project.edit("../shared/limit.txt", "1", "2")
    assert project.run().failed == {"limit"}


def test_an_edit_outside_the_project_during_the_build_is_not_lost(tmp_path):
    project = reading_from_outside(tmp_path, '<fileset file="${basedir}/../shared/limit.txt"/>')
    saving = (
        'java.nio.file.Files.write(java.nio.file.Paths.get("../shared/limit.txt"), "2".getBytes());'
    )
    project.write(
        {
            "test/SaveTest.java": f"class SaveTest {{ @Test void save() throws Exception {{ {saving} }} }}"
        }
    )
    assert project.record().run().failed == {"limit"}


def test_a_folder_outside_the_project_is_watched_whatever_its_parts_are_called(tmp_path):
    project = reading_from_outside(tmp_path, '<fileset dir="../shared"/>')
    project.write({"../shared/node_modules/rule.js": "1"})
    project.record().edit("../shared/node_modules/rule.js", "1", "2")
    project.run()
    assert project.path("target/classes/node_modules/rule.js").read_text() == "2"


def test_a_build_folder_outside_the_project_is_no_input(tmp_path):
    text = pom(JUNIT5).replace("<build>", "<build><directory>../built</directory>")
    project = Project(tmp_path, MODE | {"pom.xml": text}).record()
    assert project.run().mode == "none"
    project.edit("test/ModeTest.java", "== null", "!= null")
    outcome = project.run()
    assert (outcome.mode, outcome.failed) == ("direct", {"mode"}), outcome.err


def publish_limit(repository, name, most):
    source = f"public class Limit {{ public static int most() {{ return {most}; }} }}"
    return repository.publish(name, {"lib.Limit": source})


def as_parent(name):
    group, artifact, version = name.split(":")
    return f"""<parent><groupId>{group}</groupId><artifactId>{artifact}</artifactId>
        <version>{version}</version><relativePath/></parent>"""


def managing(text):
    return f"<dependencyManagement><dependencies>{text}</dependencies></dependencyManagement>"


@pytest.mark.parametrize("kind", ["parent", "bom"])
def test_a_snapshot_pom_that_is_installed_again(tmp_path, repository, kind):
    old, _ = (publish_limit(repository, f"of-{kind}:{n}", n) for n in (1, 2))
    snapshot = repository.publish(f"{kind}:1-SNAPSHOT", {}, pom=managing(dependency(old)))
    imported = managing(dependency(snapshot, "import", "<type>pom</type>"))
    text = pom(JUNIT5, rest=as_parent(snapshot) if kind == "parent" else imported)
    unversioned = dependency(old.removesuffix("1"))
    text = text.replace("</dependencies>\n", f"{unversioned}</dependencies>")
    project = Project(tmp_path, LIMIT | {"pom.xml": text}).record()
    assert project.run().mode == "none"
    installed = next(repository.folder.glob(f"{kind}/*/*.pom"))
    installed.write_text(installed.read_text().replace("<version>1<", "<version>2<"))
    assert project.run().failed == {"limit"}


def test_a_new_version_within_a_range(tmp_path, repository):
    publish_limit(repository, "ranged:1", 1)
    project = Project(tmp_path, LIMIT, [JUNIT5, repository("ranged:[1,3)")]).record("--", "-o")
    assert project.run("--", "-o").mode == "none"
    publish_limit(repository, "ranged:2", 2)
    assert project.run("--", "-o").failed == {"limit"}


def test_a_profile_of_a_parent_in_the_repository(tmp_path, repository):
    profile = """<profiles><profile><id>odd</id><activation><file><exists>odd</exists></file>
        </activation><properties><argLine>-Dmode=odd</argLine></properties></profile></profiles>"""
    parent = repository.publish("company:1", {}, pom=profile)
    project = Project(tmp_path, MODE, rest=as_parent(parent)).record()
    project.write({"odd": ""})
    assert project.run().failed == {"mode"}


def test_options_in_a_folder_above_the_project(tmp_path):
    project = Project(tmp_path, MODE).record()
    project.write({"../.mvn/maven.config": "-Dmode=odd"})
    assert project.run().failed == {"mode"}


@pytest.mark.skipif(len(JDKS) < 2, reason="needs two JDKs")
def test_a_link_that_now_leads_to_another_jdk(tmp_path):
    """As SDKMAN's `current` does, and `update-alternatives`."""
    project = Project(tmp_path, MODE)
    project.env["JAVA_HOME"] = str(link := tmp_path / "current")
    link.symlink_to(JDKS[-1])
    project.record()
    link.unlink()
    link.symlink_to(JDKS[0])
    outcome = project.run()
    assert (outcome.mode, outcome.ran) == ("build", {"mode"})
    for name in (".java-version", "../.tool-versions"):
        project.write({name: "17"})
        assert project.run().mode == "build"


def test_a_variable_in_a_filtered_resource(tmp_path):
    filtered = "<build><resources><resource><directory>src/main/resources</directory><filtering>true</filtering></resource></resources>"
    files = {
        "pom.xml": pom(JUNIT5).replace("<build>", filtered),
        "src/main/resources/limit.txt": "${env.LIMIT}",
        "test/LimitTest.java": """class LimitTest { @Test void limit() throws Exception {
            assert getClass().getResourceAsStream("/limit.txt").read() != '2'; } }""",
    }
    assert Project(tmp_path, files).record().run(LIMIT="2").failed == {"limit"}
