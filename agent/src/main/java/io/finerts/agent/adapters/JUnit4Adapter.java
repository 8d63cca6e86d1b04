package io.finerts.agent.adapters;

import io.finerts.agent.frameworks.Adapter;
import io.finerts.agent.frameworks.Node;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.record.Scope;
import io.finerts.agent.rewrite.Hooks;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;

/** Filters each runner as it is built, and listens at the notifier, which all build tools use. */
public final class JUnit4Adapter implements Adapter {
  private final ThreadLocal<int[]> depth = ThreadLocal.withInitial(() -> new int[1]);
  private final Map<Description, String> roots = new HashMap<>();
  private final List<Group> groups = new ArrayList<>();
  private final Map<Description, Running> running = new HashMap<>();
  private Object notifier;

  public JUnit4Adapter() {}

  static boolean hasSuiteMethod(Class<?> type) {
    for (Method method : type.getMethods()) {
      if (method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())) {
        return true;
      }
    }
    return false;
  }

  @Override
  public synchronized Object enter(String event, Object self, Object first) {
    if (event.equals("discover")) {
      depth.get()[0] += Recorder.isTesting() ? 0 : 1;
      return Recorder.isTesting() ? null : first;
    }
    Object to = event.equals("group") ? first : self;
    if (!Recorder.isTesting()) {
      notifier = to;
    } else if (to != notifier) {
      return null; // A test is running JUnit itself.
    }
    switch (event) {
      case "group":
        return openGroup(((Runner) self).getDescription());
      case "Started":
        running.put((Description) first, new Running((Description) first));
        break;
      case "Finished":
        Running finished = running.remove(first);
        if (finished != null) {
          finished.finish();
        }
        break;
      case "Ignored":
        if (!Node.leaveOut(idOf((Description) first), rootOf((Description) first))) {
          skipAll((Description) first);
        }
        break;
      default:
        failed((Failure) first, event.equals("Failure") ? Node.FAILED : Node.SKIPPED);
    }
    return null;
  }

  @Override
  public synchronized void exit(String event, Object entered, Object result) {
    if (event.equals("group")) {
      groups.remove(entered);
      ((Group) entered).node.close();
    } else if (--depth.get()[0] == 0 && result instanceof Runner) {
      filter((Runner) result, ((Class<?>) entered).getName());
    }
  }

  private void filter(Runner runner, String root) {
    // Describing a runner's tests may be what makes it compute them.
    boolean before = Hooks.mute(false);
    Scope scope = Recorder.openShared("class " + root);
    try {
      for (Description description : allOf(runner.getDescription(), new HashSet<>())) {
        roots.put(description, root);
      }
      if (runner instanceof Filterable) {
        ((Filterable) runner).filter(new LeaveOut(root));
      }
    } catch (NoTestsRemainException emptied) {
      // An emptied runner runs nothing, not even its class-level set-up.
    } finally {
      Recorder.close(scope);
      Hooks.mute(before);
    }
  }

  private Group openGroup(Description description) {
    Group parent = groupOf(description);
    String name = description.getClassName();
    String root = rootOf(description);
    Node node = new Node(null, name, root, parent == null ? null : parent.node);
    Group group = new Group(node, root, allOf(description, new HashSet<>()));
    groups.add(group);
    node.open();
    return group;
  }

  private void failed(Failure failure, String status) {
    Description description = failure.getDescription();
    Running test = running.get(description);
    if (test != null) {
      if (!test.status.equals(Node.FAILED)) {
        test.status = status;
        test.thrown = failure.getException();
      }
    } else if (status.equals(Node.SKIPPED)) {
      skipAll(description);
    } else {
      Node.report(description.getClassName(), "", status, 0, failure.getException());
      for (Description leaf : allOf(description, new HashSet<>())) {
        if (leaf.isTest()) {
          nodeOf(leaf).outcome(status);
        }
      }
    }
  }

  private void skipAll(Description description) {
    for (Description leaf : allOf(description, new HashSet<>())) {
      if (leaf.isTest()) {
        nodeOf(leaf).skip();
      }
    }
    String method = description.getMethodName();
    Node.report(description.getClassName(), method == null ? "" : method, Node.SKIPPED, 0, null);
  }

  private Node nodeOf(Description test) {
    Group group = groupOf(test);
    return new Node(
        idOf(test), test.getClassName(), rootOf(test), group == null ? null : group.node);
  }

  private Group groupOf(Description description) {
    for (int i = groups.size() - 1; i >= 0; i--) {
      if (groups.get(i).members.contains(description)) {
        return groups.get(i);
      }
    }
    return null;
  }

  private String rootOf(Description description) {
    Group group = groupOf(description);
    boolean inRoot = group != null && !group.root.isEmpty();
    return inRoot ? group.root : roots.getOrDefault(description, "");
  }

  private String idOf(Description test) {
    return idOf(test, rootOf(test));
  }

  /** The rows of a parameterized method, {@code name[0]} and so on, are one test. */
  private static String idOf(Description test, String root) {
    String method = test.getMethodName();
    int bracket = method == null ? -1 : method.indexOf('[');
    String name = bracket > 0 ? method.substring(0, bracket) : method;
    return Node.testId(test.getClassName(), name, root);
  }

  private static Set<Description> allOf(Description description, Set<Description> found) {
    found.add(description);
    for (Description child : description.getChildren()) {
      allOf(child, found);
    }
    return found;
  }

  private static final class Group {
    final Node node;
    final String root;
    final Set<Description> members;

    Group(Node node, String root, Set<Description> members) {
      this.node = node;
      this.root = root;
      this.members = members;
    }
  }

  private final class Running {
    final Description description;
    final Node node;
    final long started = System.nanoTime();
    String status = Node.PASSED;
    Throwable thrown;

    Running(Description description) {
      this.description = description;
      node = nodeOf(description);
      node.open();
    }

    void finish() {
      String name = String.valueOf(description.getMethodName());
      Throwable shown = status.equals(Node.FAILED) ? thrown : null;
      Node.report(description.getClassName(), name, status, System.nanoTime() - started, shown);
      node.outcome(status);
      node.close();
    }
  }

  private static final class LeaveOut extends Filter {
    private final String root;

    LeaveOut(String root) {
      this.root = root;
    }

    @Override
    public boolean shouldRun(Description description) {
      if (description.isTest()) {
        return !Node.leaveOut(idOf(description, root), root);
      }
      for (Description child : description.getChildren()) {
        if (shouldRun(child)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public String describe() {
      return "finerts";
    }
  }
}
