package io.finerts.agent.adapters;

import io.finerts.agent.frameworks.Adapter;
import io.finerts.agent.frameworks.Node;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** For builds that run JUnit 3 without JUnit 4. */
public final class JUnit3Adapter implements Adapter, TestListener {
  private final Deque<Node> groups = new ArrayDeque<>();
  private String root = "";
  private String asked = "";
  private boolean understood;
  private Node running;
  private Throwable thrown;
  private long started;

  public JUnit3Adapter() {}

  @Override
  public Object enter(String event, Object self, Object first) throws ReflectiveOperationException {
    if (running != null) {
      return null;
    }
    if (event.equals("class")) {
      asked = ((Class<?>) first).getName();
      return null;
    }
    if (event.equals("test")) {
      TestCase test = (TestCase) first;
      running = new Node(idOf(test), test.getClass().getName(), root, groups.peek());
      if (root.isEmpty() || !understood) {
        Node.notUnderstood(running.test, "a JUnit 3 suite with parts of its own");
      }
      thrown = null;
      started = System.nanoTime();
      running.open();
      return test;
    }
    TestSuite suite = (TestSuite) self;
    if (groups.isEmpty()) {
      ((TestResult) first).removeListener(this);
      ((TestResult) first).addListener(this);
      root = asked.isEmpty() && isOfOneClass(suite) ? suite.getName() : asked;
      understood = !root.isEmpty() && isPlain(suite);
    }
    String owner = isOfOneClass(suite) ? suite.getName() : root;
    if (understood) {
      leaveOut(suite);
    }
    groups.push(new Node(null, owner, root, groups.peek()));
    groups.peek().open();
    return suite;
  }

  /** Whether it holds nothing but test cases and such suites. */
  private static boolean isPlain(Test test) {
    if (test.getClass() != TestSuite.class) {
      return test instanceof TestCase;
    }
    TestSuite suite = (TestSuite) test;
    for (int i = 0; i < suite.testCount(); i++) {
      if (!isPlain(suite.testAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** A suite that is made from a class is named after it. */
  private static boolean isOfOneClass(TestSuite suite) {
    for (int i = 0; i < suite.testCount(); i++) {
      if (!suite.testAt(i).getClass().getName().equals(suite.getName())) {
        return false;
      }
    }
    return suite.testCount() > 0;
  }

  private void leaveOut(TestSuite suite) throws ReflectiveOperationException {
    Field field = TestSuite.class.getDeclaredField("fTests");
    field.setAccessible(true);
    for (Iterator<?> tests = ((List<?>) field.get(suite)).iterator(); tests.hasNext(); ) {
      Object test = tests.next();
      if (test instanceof TestCase && Node.leaveOut(idOf((TestCase) test), root)) {
        tests.remove();
      }
    }
  }

  private String idOf(TestCase test) {
    return Node.testId(test.getClass().getName(), test.getName(), root);
  }

  @Override
  public void exit(String event, Object entered, Object result) {
    if (event.equals("group")) {
      groups.pop().close();
      root = groups.isEmpty() ? "" : root;
      return;
    }
    TestCase test = (TestCase) entered;
    String status = thrown == null ? Node.PASSED : Node.FAILED;
    long nanos = System.nanoTime() - started;
    Node.report(test.getClass().getName(), test.getName(), status, nanos, thrown);
    running.outcome(status);
    running.close();
    running = null;
  }

  @Override
  public void addError(Test test, Throwable error) {
    thrown = error;
  }

  @Override
  public void addFailure(Test test, AssertionFailedError failure) {
    thrown = failure;
  }

  @Override
  public void startTest(Test test) {}

  @Override
  public void endTest(Test test) {}
}
