package io.finerts.agent.frameworks;

import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.record.Scope;
import io.finerts.agent.rewrite.Hooks;
import io.finerts.agent.state.SharedState;
import java.io.PrintWriter;
import java.io.StringWriter;

/** A test method or a group of tests, in the same terms for every framework. */
public final class Node {
  public static final String PASSED = "passed";
  public static final String FAILED = "failed";
  public static final String SKIPPED = "skipped";

  /** Null for a group. */
  public final String test;

  private final String className;
  private final String root;
  private final Node parent;
  private Scope scope;
  private boolean closed;
  private Thread childThread;

  /** The root is the class that the build asked for, which may be a suite. */
  public Node(String test, String className, String root, Node parent) {
    this.test = test;
    this.className = className;
    this.root = root;
    this.parent = parent;
  }

  /** A test is written {@code pkg.Class#method}. Run by another class, it is another test. */
  public static String testId(String className, String method, String root) {
    String id = method == null ? className : className + '#' + method;
    boolean own = root.isEmpty() || className.equals(root) || className.startsWith(root + '$');
    return own ? id : id + " (in " + root + ')';
  }

  /** Whether the plan leaves this test out. If so, that is journalled. */
  public static boolean leaveOut(String test, String root) {
    boolean left = Plan.leavesOut(test, root);
    if (left) {
      Journal.write("left", test, root);
    }
    return left;
  }

  /** Says that the tests under a root may depend on each other. */
  public static void together(String root) {
    Journal.write("together", root);
  }

  /** Says that a test belongs to an engine or runner whose ways are unknown. */
  public static void notUnderstood(String test, String what) {
    Journal.write("unknown", test, what);
  }

  /** Journals one invocation, as a report would list it. */
  public static void report(
      String className, String name, String status, long nanos, Throwable thrown) {
    Journal.write(
        "case",
        className,
        name,
        status,
        nanos / 1000,
        thrown instanceof AssertionError,
        thrown == null ? "" : describe(thrown));
  }

  private static String describe(Throwable thrown) {
    StringWriter text = new StringWriter();
    try {
      thrown.printStackTrace(new PrintWriter(text));
      return text.toString();
    } catch (RuntimeException | LinkageError | StackOverflowError unprintable) {
      return thrown.getClass().getName();
    }
  }

  public synchronized boolean hasStarted() {
    return scope != null;
  }

  public void open() {
    if (hasStarted()) {
      return;
    }
    Scope above = parent == null ? null : parent.adopt();
    endInterval();
    Scope opened =
        test == null
            ? Recorder.open("group", className, root, above)
            : Recorder.open("test", test, root, above);
    synchronized (this) {
      scope = opened;
    }
    if (!className.isEmpty()) {
      Recorder.link("class " + className);
    }
    if (!root.isEmpty() && (parent == null || !root.equals(parent.root))) {
      Recorder.link("class " + root); // What suite() returns need not bear its class's name.
    }
    Journal.flush();
  }

  /**
   * Without a hook on the engine, what one thread prepares for a test cannot be told from what
   * another test is doing. Tests of a class that run on several threads therefore stay together.
   */
  private synchronized Scope adopt() {
    Thread thread = Thread.currentThread();
    if (childThread != null && childThread != thread && !root.isEmpty()) {
      together(root);
    }
    childThread = thread;
    return scope;
  }

  public void outcome(String status) {
    Journal.write("outcome", test, root, status);
  }

  /** Says that the outcome was not the test's own doing, so it must leave no footprint. */
  public void spoil() {
    Journal.write("spoiled", test);
  }

  public void close() {
    synchronized (this) {
      if (scope == null || closed) {
        return;
      }
      closed = true;
    }
    endInterval();
    Recorder.close(scope);
    Journal.flush();
  }

  /** Records a test that will not start, because of what its group did. */
  public void skip() {
    if (!hasStarted()) {
      open();
      outcome(SKIPPED);
      close();
    }
  }

  private static void endInterval() {
    boolean before = Hooks.mute(true);
    try {
      SharedState.endInterval();
    } catch (RuntimeException | LinkageError | OutOfMemoryError failure) {
      Journal.fault("shared state", failure);
    } finally {
      Hooks.mute(before);
    }
  }
}
