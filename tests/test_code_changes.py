"""Each kind of change to code selects the tests that it can affect, and no others."""

import pytest
from support.project import JUNIT4, JUNIT5, TESTNG, Project, case, check

FILES = {
    "main/Vehicle.java": """
        public class Vehicle {
          protected int wheels = 4;
          static final int LIMIT = 50;
          public Vehicle() {}
          public Vehicle(int wheels) { this.wheels = wheels; }
          public int speed() throws java.io.IOException { return LIMIT; }
          public String horn() { return "beep"; }
          private int gear() { return 1; }
          public int firstGear() { return gear(); }
          void spare() {}
          static int toll(Number axles) { return 2; }
        }""",
    "main/Truck.java": """
        public class Truck extends Vehicle implements Comparable<Truck> {
          int gear() { return 8; }
          public int compareTo(Truck other) { return 0; }
        }""",
    "main/Garage.java": """
        import java.util.function.*;
        public class Garage {
          private int bays = 3;
          private int doors = 2;
          class Bay { int count() { return bays; } int doors() { return doors; } }
          static IntSupplier wash() { return new IntSupplier() { public int getAsInt() { return 5; } }; }
          static IntSupplier wax() { return () -> ((IntSupplier) () -> 9).getAsInt(); }
        }""",
    "main/Queue.java": "public class Queue extends ArrayList<String> { int lanes() { return 1; } }",
    "test/RoadTest.java": """
        public class RoadTest {
          @Test public void speed() throws Exception { assert new Vehicle().speed() == 50; }
          @Test public void bike() { assert new Vehicle(2).wheels == 2; }
          @Test public void horn() { assert new Truck().horn().equals("beep"); }
          @Test public void gear() { assert new Truck().firstGear() == 1; }
          @Test public void toll() { assert Vehicle.toll(3) == 2; }
          @Test public void wash() { assert Garage.wash().getAsInt() == 5; }
          @Test public void wax() { assert Garage.wax().getAsInt() == 9; }
          @Test public void doors() { assert new Garage().new Bay().doors() == 2; }
          @Test public void queue() { List<String> q = new Queue(); assert q.isEmpty(); }
        }""",
}
VEHICLE, TRUCK, GARAGE = "main/Vehicle.java", "main/Truck.java", "main/Garage.java"
EARLY = "static IntSupplier early() { return %s; } static IntSupplier wash"
CASES = [
    case("new class", "main/Bus.java", None, "class Bus extends Vehicle {}"),
    case("method added", VEHICLE, "void spare", "int seats() { return 5; } void spare"),
    case("method removed", VEHICLE, "void spare() {}", ""),
    case("field added", VEHICLE, "void spare", "long miles; void spare"),
    case("throws removed", VEHICLE, "throws java.io.IOException", ""),
    case("made final", VEHICLE, "public String horn", "@Deprecated public final String horn"),
    case("lines moved", VEHICLE, "public Vehicle() {}", "\n\n// A comment.\npublic Vehicle() {}"),
    case("lambda renumbered", GARAGE, "static IntSupplier wash", EARLY % "() -> 1"),
    case(
        "anonymous class renumbered",
        GARAGE,
        "static IntSupplier wash",
        EARLY % "new IntSupplier() { public int getAsInt() { return 1; } }",
    ),
    case("accessor renumbered", GARAGE, "int count() { return bays; }", ""),
    case("unrelated method in a list", "main/Queue.java", "int lanes", "void x() {} int lanes"),
    case("constant", VEHICLE, "= 50", "= 60", fails="speed"),
    case("constructor", VEHICLE, "= wheels;", "= wheels + 1;", fails="bike"),
    case("field initialiser", GARAGE, "doors = 2", "doors = 1", fails="doors"),
    case("anonymous class", GARAGE, "return 5", "return 6", fails="wash"),
    case("lambda in a lambda", GARAGE, "-> 9", "-> 8", fails="wax"),
    case("parameter narrowed", VEHICLE, "Number axles", "Integer axles", runs="toll"),
    case(
        "closer overload",
        VEHICLE,
        "void spare",
        "static int toll(int a) { return 3; } void spare",
        fails="toll",
    ),
    case(
        "override added",
        TRUCK,
        "int gear",
        'public String horn() { return ""; } int gear',
        fails="horn",
    ),
    case(
        "private method opened to overriding", VEHICLE, "private int gear", "int gear", fails="gear"
    ),
    case(
        "method of the JDK overridden",
        "main/Queue.java",
        "int lanes",
        "public boolean isEmpty() { return false; } int lanes",
        fails="queue",
    ),
    case(
        "test added",
        "test/RoadTest.java",
        "@Test public void wax",
        "@Test public void added() {} @Test public void wax",
        runs="added",
    ),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("code"), FILES).record()


@pytest.mark.parametrize(("edit", "failing", "running"), CASES)
def test_change(project, edit, failing, running):
    check(project, edit, failing, running)


@pytest.mark.parametrize("framework", [JUNIT5, JUNIT4, TESTNG])
def test_a_failure_runs_until_it_passes_and_old_code_is_remembered(tmp_path, framework):
    project = Project(tmp_path, FILES, [framework]).record()
    project.edit(GARAGE, "return 5", "return 6")
    assert project.run().failed == {"wash"}
    assert project.run().failed == {"wash"}
    project.edit(GARAGE, "return 6", "return Math.abs(-5)")
    assert project.run().ran == {"wash"}
    project.edit(GARAGE, "Math.abs(-5)", "5")
    assert project.run().ran == set()
