package io.finerts.agent.frameworks;

import io.finerts.agent.jdk.ClassHooks;
import io.finerts.agent.jdk.Memo;
import io.finerts.agent.record.Journal;
import io.finerts.agent.rewrite.Hook;

/**
 * Where the adapters enter each test framework. The first framework to start owns the JVM: another
 * one, run by it or by a test, is ordinary code.
 */
public final class FrameworkHooks {
  private static String owner;
  private static Adapter adapter;

  private FrameworkHooks() {}

  public static void register() {
    String platform = "PlatformAdapter";
    new Event(platform, "configure", true)
        .on("org.junit.platform.launcher.core.LauncherConfig$Builder", "build(");
    new Event(platform, "request", false)
        .on("org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder", "build(");
    new Event(platform, "prepare", false)
        .onAny("org.junit.platform.engine.support.hierarchical.NodeTestTask", "execute()");

    String junit4 = "JUnit4Adapter";
    String builder = "org.junit.runners.model.RunnerBuilder";
    new Event(junit4, "discover", true).on(builder, "safeRunnerForClass(");
    new Discovery().on(builder, "safeRunnerForClass(");
    new Event(junit4, "group", false)
        .on("org.junit.runners.ParentRunner", "run(")
        .on("org.junit.internal.runners.JUnit38ClassRunner", "run(");
    for (String event : "Started Finished Failure AssumptionFailed Ignored".split(" ")) {
      new Event(junit4, event, false)
          .on("org.junit.runner.notification.RunNotifier", "fireTest" + event + '(');
    }

    String junit3 = "JUnit3Adapter";
    new Event(junit3, "class", true)
        .onAny("org.apache.maven.surefire.common.junit3.JUnit3Reflector", "constructTestObject(");
    new Event(junit3, "group", true).on("junit.framework.TestSuite", "run(");
    new Event(junit3, "test", false).on("junit.framework.TestResult", "run(");
    new Discovery().onAny("junit.framework.TestSuite", "createTest(");

    String testng = "TestNgAdapter";
    new Event(testng, "start", true).on("org.testng.TestNG", "run()");
    for (String prefix : new String[] {"org.testng.internal.", "org.testng.internal.invokers."}) {
      new Event(testng, "test", false)
          .onAny(prefix + "TestInvoker", "invokeTestMethods(")
          .onAny(prefix + "Invoker", "invokeTestMethods(");
      new Event(testng, "class", false)
          .onAny(prefix + "TestMethodWorker", "invokeBeforeClassM", "invokeAfterClassM");
    }
    new Event(testng, "class", false).onAny("org.testng.internal.ClassImpl", "getDefaultInstance(");

    SpringHooks.register();
  }

  private static synchronized Adapter adapterFor(String name, boolean claims, Object self)
      throws ReflectiveOperationException {
    if (owner == null && claims) {
      owner = name;
      adapter = (Adapter) AdapterLoader.create(name, self.getClass().getClassLoader());
      Journal.write("framework", name.replace("Adapter", ""));
    }
    return name.equals(owner) ? adapter : null;
  }

  private static final class Event extends Hook {
    private final String adapterName;
    private final String event;
    private final boolean claims;

    Event(String adapterName, String event, boolean claims) {
      super(true);
      this.adapterName = adapterName;
      this.event = event;
      this.claims = claims;
    }

    @Override
    protected Object enter(Object self, Object first, Object second) throws Exception {
      Adapter target = adapterFor(adapterName, claims, self);
      return target == null ? null : target.enter(event, self, first);
    }

    @Override
    protected void exit(Object entered, Object result, boolean thrown) throws Exception {
      adapter.exit(event, entered, result);
    }
  }

  /** Code that runs while a class's tests are being found, such as {@code @Parameters}. */
  private static final class Discovery extends Memo {
    Discovery() {
      super("class");
    }

    @Override
    protected String key(Object self, Object type) {
      if (!(type instanceof Class)) {
        return null;
      }
      ClassHooks.declareTestClass((Class<?>) type);
      return ((Class<?>) type).getName();
    }
  }
}
