package io.finerts.agent.adapters;

import io.finerts.agent.frameworks.Node;
import io.finerts.agent.jdk.ClassHooks;
import io.finerts.agent.record.Recorder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Turns the Platform's events into scopes and outcomes. */
final class PlatformListener implements TestExecutionListener {
  private static final List<String> KNOWN_ENGINES =
      Arrays.asList("junit-jupiter", "junit-vintage", "junit-platform-suite", "spock");

  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  /** How many launches, started by a test, this thread is inside. */
  private final ThreadLocal<int[]> nesting = ThreadLocal.withInitial(() -> new int[1]);

  private final ThreadLocal<Entry> runningTest = new ThreadLocal<>();

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    if (Recorder.isTesting()) {
      nesting.get()[0]++;
      return;
    }
    entries.clear();
    for (TestIdentifier engine : plan.getRoots()) {
      register(plan, engine, null);
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    nesting.get()[0] = Math.max(0, nesting.get()[0] - 1);
  }

  @Override
  public void dynamicTestRegistered(TestIdentifier identifier) {
    Entry parent = find(identifier.getParentId().orElse(""));
    if (parent != null) {
      register(null, identifier, parent);
    }
  }

  private void register(TestPlan plan, TestIdentifier identifier, Entry parent) {
    Entry entry = new Entry(identifier, parent);
    entries.put(identifier.getUniqueId(), entry);
    if (plan != null) {
      for (TestIdentifier child : plan.getChildren(identifier)) {
        register(plan, child, entry);
      }
    }
  }

  private Entry find(String uniqueId) {
    return nesting.get()[0] > 0 ? null : entries.get(uniqueId);
  }

  void prepare(String uniqueId) {
    Entry entry = runningTest.get() == null ? find(uniqueId) : null;
    if (entry != null) {
      entry.start();
    }
  }

  @Override
  public void executionStarted(TestIdentifier identifier) {
    Entry entry = find(identifier.getUniqueId());
    if (entry != null) {
      entry.start();
      entry.started = System.nanoTime();
    }
  }

  @Override
  public void executionSkipped(TestIdentifier identifier, String reason) {
    executionFinished(identifier, TestExecutionResult.aborted(null));
  }

  @Override
  public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
    Entry entry = find(identifier.getUniqueId());
    if (entry == null) {
      return;
    }
    entry.start();
    Throwable thrown = result.getThrowable().orElse(null);
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      entry.report(Node.FAILED, thrown);
      entry.failAll();
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      entry.skipAll();
    } else if (identifier.isTest()) {
      entry.report(Node.PASSED, null);
      entry.node.outcome(Node.PASSED);
    }
    if (entry.ownsNode) {
      entry.node.close();
      if (runningTest.get() == entry) {
        runningTest.remove();
      }
    } else {
      entries.remove(identifier.getUniqueId());
    }
  }

  private final class Entry {
    final Position position;
    final Node node;
    final boolean ownsNode;
    final String name;
    final String engine;
    final List<Entry> children = new ArrayList<>();
    long started;

    Entry(TestIdentifier identifier, Entry parent) {
      TestSource source = identifier.getSource().orElse(null);
      Position above = parent == null ? Position.TOP : parent.position;
      position = above.below(source, identifier.isTest(), identifier.getDisplayName());
      ownsNode = above.test == null;
      name = position.test == null ? "" : identifier.getLegacyReportingName();
      node =
          ownsNode
              ? new Node(
                  position.test,
                  position.className,
                  position.root,
                  parent == null ? null : parent.node)
              : parent.node;
      engine = ownsNode ? engineOf(identifier.getUniqueId()) : parent.engine;
      if (ownsNode && parent != null) {
        synchronized (parent) {
          parent.children.add(this);
        }
        declare(source);
      }
    }

    private void declare(TestSource source) {
      if (source instanceof ClassSource && KNOWN_ENGINES.contains(engine)) {
        ClassHooks.declareTestClass(((ClassSource) source).getJavaClass());
      }
      if (position.test != null && !KNOWN_ENGINES.contains(engine)) {
        Node.notUnderstood(position.test, engine);
      } else if (position.test != null && !(source instanceof MethodSource)) {
        Node.notUnderstood(position.test, "a runner that names no method");
      }
    }

    void start() {
      if (ownsNode && !node.hasStarted()) {
        node.open();
        if (node.test != null) {
          runningTest.set(this);
        }
      }
    }

    void report(String status, Throwable thrown) {
      long nanos = started == 0 ? 0 : System.nanoTime() - started;
      String shown = name.endsWith("()") ? name.substring(0, name.length() - 2) : name;
      Node.report(position.className, shown, status, nanos, thrown);
    }

    void failAll() {
      if (node.test != null || children.isEmpty()) {
        node.outcome(Node.FAILED);
      }
      for (Entry child : children) {
        child.failAll();
      }
    }

    void skipAll() {
      if (node.test != null) {
        report(Node.SKIPPED, null);
        node.outcome(Node.SKIPPED);
      }
      for (Entry child : children) {
        if (!child.node.hasStarted()) {
          child.node.open();
          child.skipAll();
          child.node.close();
        }
      }
    }
  }

  /** The innermost engine: a suite runs other engines. */
  private static String engineOf(String uniqueId) {
    int start = uniqueId.lastIndexOf("[engine:") + "[engine:".length();
    return uniqueId.substring(start, uniqueId.indexOf(']', start));
  }
}
