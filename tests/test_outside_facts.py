"""Reflection, files, settings, libraries, processes and servers."""

import contextlib
import re
import socket
import sqlite3
import zlib

import pytest
from support.project import JUNIT5, Project, case, check

FILES = {
    "main/Book.java": """
        public class Book {
          public String title;
          public int pages() { return 100; }
        }""",
    "main/Novel.java": "public class Novel extends Book {}",
    "main/Shelf.java": "public final class Shelf {}",
    "main/Plugin.java": "public class Plugin {}",
    "src/main/resources/words.properties": "hello=hei\n",
    "src/main/resources/unread.txt": "unread",
    "data/price.txt": "12",
    "test/ReadTest.java": """
        import java.io.File;
        import java.lang.invoke.*;
        import java.nio.file.*;
        class ReadTest {
          @Test void plain() { assert new Book().pages() > 0; }
          @Test void fieldsOnce() { assert Novel.class.getFields().length == 1; }
          @Test void fieldsAgain() { assert Novel.class.getFields().length == 1; }
          @Test void handle() throws Exception {
            MethodHandles.publicLookup().findVirtual(Book.class, "pages", MethodType.methodType(int.class));
          }
          @Test void modifiers() { assert new Shelf().getClass().getModifiers() == 17; }
          @Test void loaded() throws Exception { getClass().getClassLoader().loadClass("app.Plugin"); }
          @Test void bundleOnce() { assert ResourceBundle.getBundle("words").getString("hello").equals("hei"); }
          @Test void bundleAgain() { assert ResourceBundle.getBundle("words").getString("hello").equals("hei"); }
          @Test void channel() throws Exception {
            try (java.nio.channels.FileChannel in = java.nio.channels.FileChannel.open(Paths.get("data/price.txt"))) {
              assert in.size() == 2;
            }
          }
          @Test void walk() throws Exception { assert Files.walk(Paths.get("data")).count() == 2; }
          @Test void scratch(@org.junit.jupiter.api.io.TempDir Path folder) throws Exception {
            Files.write(folder.resolve("a"), new byte[1]);
            assert Files.readAllBytes(folder.resolve("a")).length == 1;
            File kept = new File("target/out/kept.txt");
            kept.getParentFile().mkdirs();
            Files.write(kept.toPath(), new byte[1]);
            assert kept.length() == 1;
          }
          @Test void variable() { assert !"secret-value".equals(System.getenv("BOOK_TOKEN") + "x"); }
          @Test void library() { assert org.apache.commons.text.WordUtils.capitalize("a").equals("A"); }
        }""",
}
BOOK = "main/Book.java"
CASES = [
    case("body of a reflected class", BOOK, "100", "101", runs="plain"),
    case(
        "inherited field",
        BOOK,
        "title",
        "title, isbn",
        fails="fieldsOnce fieldsAgain",
        runs="handle",
    ),
    case("access", BOOK, "public int", "int", fails="handle", runs="fieldsOnce fieldsAgain"),
    case("modifier", "main/Shelf.java", "final ", "", fails="modifiers"),
    case("class gone", "main/Plugin.java", None, None, fails="loaded"),
    case(
        "bundle",
        "src/main/resources/words.properties",
        "hei",
        "moi",
        fails="bundleOnce bundleAgain",
    ),
    case("unread resource", "src/main/resources/unread.txt", "unread", "other"),
    case("file", "data/price.txt", "12", "120", fails="channel", runs="walk"),
    case("listing", "data/more.txt", None, "", fails="walk"),
    case("library behind another", "pom.xml", "3.14.0", "3.17.0", runs="library"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    libraries = [
        "org.apache.commons:commons-text:1.12.0",
        "org.apache.commons:commons-lang3:3.14.0",
    ]
    return Project(tmp_path_factory.mktemp("outside"), FILES, [JUNIT5, *libraries]).record()


def test_only_a_variable_that_was_read_counts_and_it_is_not_stored(project):
    assert project.reset().run(BUILD_NUMBER="7").ran == set()
    assert project.run(BOOK_TOKEN="secret-value").ran == {"variable"}
    with contextlib.closing(sqlite3.connect(project.root / ".mrts/store.db")) as db:
        dump = "".join(db.iterdump())
    packed = map(bytes.fromhex, re.findall("X'([0-9A-F]+)'", dump))
    stored = dump + "".join(zlib.decompress(each).decode("latin-1") for each in packed)
    assert "env:BOOK_TOKEN" in stored
    assert "secret-value" not in stored
    assert str(project.root.parent) not in stored


def test_settings_name_tests_and_files_that_override_selection(project):
    project.reset().write({"finerts.toml": 'always-run = ["*ReadTest#pla*"]'})
    assert project.run().ran == {"plain"}
    project.write({"finerts.toml": 'run-all-on = ["schema/**"]', "schema/tables.sql": "a"})
    assert len(project.run().ran) == 13
    assert project.run().ran == set()
    project.edit("schema/tables.sql", "a", "b")
    assert len(project.run().ran) == 13


@pytest.mark.parametrize(("edit", "failing", "running"), CASES)
def test_change(project, edit, failing, running):
    check(project, edit, failing, running)


def test_tests_that_leave_the_jvm_always_run_unless_declared_stable(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = """
            import java.net.*;
            import java.nio.file.*;
            class OutTest {
              @Test void program() throws Exception {
                new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-version").start().waitFor();
              }
              @Test void theirs() throws Exception { new Socket("127.0.0.1", PORT).close(); }
              @Test void ours() throws Exception {
                try (ServerSocket own = new ServerSocket(0)) { new Socket("127.0.0.1", own.getLocalPort()).close(); }
              }
              @Test void rewrites() throws Exception {
                Path log = Paths.get("count.txt");
                Files.write(log, new byte[Files.readAllBytes(log).length + 1]);
              }
            }""".replace("PORT", str(server.getsockname()[1]))
        project = Project(tmp_path, {"test/OutTest.java": source, "count.txt": ""}).record()
        assert project.run().ran == {"program", "theirs", "rewrites"}
        assert "it starts the program `java`" in project.finerts("why", "program").out
        project.write(
            {"finerts.toml": 'stable-programs = ["java"]\nstable-servers = ["localhost:*"]'}
        )
        assert project.run().ran == {"rewrites"}


def test_made_up_names_of_any_length_do_not_fill_the_journal(tmp_path):
    source = """class NamesTest { @Test void many() {
        String name = String.join(".", Collections.nCopies(30_000, "a"));
        for (int i = 0; i < 2_000; i++) try { Class.forName(name + i); } catch (ClassNotFoundException e) {}
      } }"""
    project = Project(tmp_path, {"test/NamesTest.java": source}).record()
    assert (project.root / ".mrts/store.db").stat().st_size < 1 << 20


def test_a_method_too_large_for_a_probe_ties_every_test_to_its_class(tmp_path):
    # 21,844 three-byte instructions and a return leave no room for the six bytes of a probe.
    big = f"class Big {{ static int one() {{ return 1; }} static void big(int n) {{ {'n++;' * 21_844} }} }}"
    test = "class BigTest { @Test void one() { assert Big.one() == 1; } }"
    project = Project(tmp_path, {"main/Big.java": big, "test/BigTest.java": test}).record()
    assert project.run().ran == set()
    project.edit("main/Big.java", "return 1", "return 2")
    assert project.run().failed == {"one"}
