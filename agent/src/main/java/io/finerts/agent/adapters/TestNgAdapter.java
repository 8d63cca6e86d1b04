package io.finerts.agent.adapters;

import io.finerts.agent.frameworks.Adapter;
import io.finerts.agent.frameworks.Node;
import io.finerts.agent.jdk.ClassHooks;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.record.Scope;
import io.finerts.agent.rewrite.Hooks;
import io.finerts.agent.state.SharedState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.testng.IClass;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.TestNG;

/**
 * TestNG builds one instance per class, so its fields are watched as shared state. A test's scope
 * covers its data provider and the configuration methods around each of its invocations.
 */
public final class TestNgAdapter implements Adapter, IMethodInterceptor, IInvokedMethodListener {
  private final Map<String, Set<String>> selected = new ConcurrentHashMap<>();
  private final Set<Object> watched = Collections.newSetFromMap(new IdentityHashMap<>());
  private final ThreadLocal<Node> running = new ThreadLocal<>();
  private final ThreadLocal<Scope> configuring = new ThreadLocal<>();
  private volatile boolean nested;
  private volatile boolean configurationSkipped;

  public TestNgAdapter() {}

  @Override
  public Object enter(String event, Object self, Object first) throws Exception {
    if (event.equals("start")) {
      if (Recorder.isTesting()) {
        nested = true;
        return self;
      }
      ((TestNG) self).addListener((ITestNGListener) this);
      return null;
    }
    if (nested || running.get() != null) {
      return null;
    }
    if (event.equals("class")) {
      Class<?> type = ((IClass) (self instanceof IClass ? self : first)).getRealClass();
      ClassHooks.declareTestClass(type);
      return Recorder.openShared("class " + type.getName());
    }
    ITestNGMethod method = (ITestNGMethod) first;
    synchronized (watched) {
      if (watched.add(method.getInstance())) {
        SharedState.watch(method.getInstance());
      }
    }
    Node node = nodeOf(method);
    running.set(node);
    node.open();
    Recorder.link("groups");
    return node;
  }

  @Override
  public void exit(String event, Object entered, Object result) {
    if (event.equals("start")) {
      nested = false;
    } else if (event.equals("class")) {
      Recorder.close((Scope) entered);
    } else {
      Node node = (Node) entered;
      if (result instanceof List) {
        for (Object each : (List<?>) result) {
          report((ITestResult) each, node);
        }
      } else {
        node.outcome(Node.FAILED);
      }
      node.close();
      running.remove();
    }
  }

  /**
   * Only a SkipException can be a skip of the test's own. One from a configuration method also
   * skips later tests, which never run that method.
   */
  private void report(ITestResult result, Node node) {
    String status = result.getStatus() == ITestResult.FAILURE ? Node.FAILED : Node.PASSED;
    if (result.getStatus() == ITestResult.SKIP) {
      status = Node.SKIPPED;
      if (configurationSkipped || !asksToSkip(result)) {
        node.spoil();
      }
    }
    report(result, status);
    node.outcome(status);
  }

  private static boolean asksToSkip(ITestResult result) {
    Throwable thrown = result.getThrowable();
    return thrown instanceof SkipException && ((SkipException) thrown).isSkip();
  }

  private static void report(ITestResult result, String status) {
    Node.report(
        result.getTestClass().getRealClass().getName(),
        result.getMethod().getMethodName(),
        status,
        Math.max(0, result.getEndMillis() - result.getStartMillis()) * 1_000_000,
        status.equals(Node.FAILED) ? result.getThrowable() : null);
  }

  @Override
  public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
    boolean before = Hooks.mute(true);
    boolean acrossClasses = false;
    for (IMethodInstance instance : methods) {
      acrossClasses |= dependsOnOtherClasses(instance.getMethod());
    }
    List<IMethodInstance> kept = new ArrayList<>();
    for (IMethodInstance instance : methods) {
      ITestNGMethod method = instance.getMethod();
      String root = classOf(method);
      String test = Node.testId(root, method.getMethodName(), root);
      if (method.getMethodsDependedUpon().length > 0 || method.getPriority() != 0) {
        Node.together(root);
      }
      if (acrossClasses) {
        Node.notUnderstood(test, "TestNG with dependencies between classes");
      }
      if (acrossClasses || !Node.leaveOut(test, root)) {
        selected.computeIfAbsent(root, key -> ConcurrentHashMap.newKeySet()).add(test);
        kept.add(instance);
      }
    }
    Hooks.mute(before);
    return kept;
  }

  private static boolean dependsOnOtherClasses(ITestNGMethod method) {
    for (String other : method.getMethodsDependedUpon()) {
      boolean own = other.indexOf('.') < 0;
      for (Class<?> type = method.getTestClass().getRealClass();
          type != null;
          type = type.getSuperclass()) {
        own |= other.startsWith(type.getName() + '.');
      }
      if (!own) {
        return true;
      }
    }
    return method.getGroupsDependedUpon().length > 0;
  }

  @Override
  public void beforeInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    if (method.isBeforeGroupsConfiguration() || method.isAfterGroupsConfiguration()) {
      configuring.set(Recorder.openShared("groups"));
    }
  }

  @Override
  public void afterInvocation(IInvokedMethod invoked, ITestResult result) {
    if (configuring.get() != null) {
      Recorder.close(configuring.get());
      configuring.remove();
    }
    if (invoked.isConfigurationMethod() && asksToSkip(result)) {
      configurationSkipped = true;
    } else if (invoked.isConfigurationMethod() && result.getStatus() == ITestResult.FAILURE) {
      report(result, Node.FAILED);
      ITestNGMethod method = invoked.getTestMethod();
      boolean ofClass =
          method.isBeforeClassConfiguration()
              || method.isAfterClassConfiguration()
              || method.isBeforeMethodConfiguration()
              || method.isAfterMethodConfiguration();
      if (!ofClass) {
        new Node(null, "", "", null).outcome(Node.FAILED);
      }
      for (String test : selected.getOrDefault(classOf(method), Collections.emptySet())) {
        new Node(test, classOf(method), classOf(method), null).outcome(Node.FAILED);
      }
    }
  }

  private static Node nodeOf(ITestNGMethod method) {
    String root = classOf(method);
    return new Node(Node.testId(root, method.getMethodName(), root), root, root, null);
  }

  private static String classOf(ITestNGMethod method) {
    return method.getTestClass().getRealClass().getName();
  }
}
