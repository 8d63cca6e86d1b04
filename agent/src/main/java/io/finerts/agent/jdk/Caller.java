package io.finerts.agent.jdk;

import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** The nearest code on the stack that is not the JDK: the one that asked for something. */
public final class Caller {
  private static final String[] RUNNERS = {
    "org.apache.maven.surefire.", "org.apache.maven.plugin.surefire.", "org.jacoco.agent.rt.",
    "worker.org.gradle."
  };
  private static final String[] FRAMEWORKS = {
    "org.junit.", "junit.", "org.opentest4j.", "org.apiguardian.", "org.testng.",
    "io.finerts.agent.adapters."
  };
  private static final String[] LOADING = {"jdk.internal.loader.", "sun.misc.URLClassPath"};
  private static final ClassLoader PLATFORM = ClassLoader.getSystemClassLoader().getParent();
  /** Longer names are made up to test a limit, often by the thousand, and no file can have one. */
  static final int LONGEST_NAME = 1024;

  private static final Set<ClassLoader> RUNNER_LOADERS = new CopyOnWriteArraySet<>();
  private static final Stack STACK = new Stack();

  /** Empty if only the JDK is on the stack. */
  final String name;

  /** Whether a class loader stands between the caller and the hook. */
  final boolean throughLoader;

  private final ClassLoader loader;

  private Caller(String name, ClassLoader loader, boolean throughLoader) {
    this.loader = loader;
    this.name = name;
    this.throughLoader = throughLoader;
  }

  public static Caller find() {
    boolean throughLoader = false;
    for (Class<?> type : STACK.classes()) {
      ClassLoader loader = type.getClassLoader();
      String name = type.getName();
      boolean generated = name.startsWith("jdk.internal.reflect.") || Proxy.isProxyClass(type);
      if (loader != null && loader != PLATFORM && !generated) {
        return new Caller(name, loader, throughLoader);
      }
      throughLoader |= ClassLoader.class.isAssignableFrom(type) || startsWithAny(name, LOADING);
    }
    return new Caller("", null, throughLoader);
  }

  /** Charges the running tests with something that this caller asked for. */
  void charge(String kind, String what) {
    if (!isRunner() && what.length() <= LONGEST_NAME) {
      Mark.of(kind, what, library()).hit();
    }
  }

  /** The caller's package if it is a library, which may keep what it got for later tests. */
  String library() {
    return name.isEmpty() || isProject() || isFramework(name) ? "" : packageOf(name);
  }

  boolean isProject() {
    int hidden = name.indexOf("$$Lambda");
    return Plan.isProjectClass(hidden < 0 ? name : name.substring(0, hidden));
  }

  /** Whether the caller belongs to the build and not to the tests. */
  boolean isRunner() {
    return startsWithAny(name, RUNNERS) || RUNNER_LOADERS.contains(loader) && !isFramework(name);
  }

  /** Gradle runs its own code, and the libraries of that, in loaders apart from the tests'. */
  public static void addRunnerLoader(ClassLoader loader) {
    if (loader != ClassLoader.getSystemClassLoader() && !Recorder.isTesting()) {
      RUNNER_LOADERS.add(loader);
    }
  }

  public static boolean isFramework(String className) {
    return (startsWithAny(className, FRAMEWORKS) || startsWithAny(className, RUNNERS))
        && !Plan.isProjectClass(className);
  }

  public static boolean isTestFramework(String className) {
    return startsWithAny(className, FRAMEWORKS);
  }

  public static String packageOf(String className) {
    int dot = className.lastIndexOf('.');
    return dot < 0 ? "." : className.substring(0, dot);
  }

  public static boolean startsWithAny(String text, String[] prefixes) {
    for (String prefix : prefixes) {
      if (text.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** The one way to get the classes on the stack that Java 8 to 25 share. It is never installed. */
  private static final class Stack extends SecurityManager {
    Class<?>[] classes() {
      return getClassContext();
    }
  }
}
