package io.finerts.agent.adapters;

import io.finerts.agent.record.Plan;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.junit.Test;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.notification.RunNotifier;

/** Runs those of the plan's classes that Surefire would take for JUnit 4 or 3 tests. */
public final class JUnit4Main implements Runnable {
  public JUnit4Main() {}

  @Override
  public void run() {
    RunNotifier notifier = new RunNotifier();
    for (String name : Plan.values("run")) {
      Class<?> type;
      try {
        type = ClassLoader.getSystemClassLoader().loadClass(name);
      } catch (ClassNotFoundException missing) {
        throw new IllegalStateException(missing);
      }
      if (!Modifier.isAbstract(type.getModifiers()) && hasTests(type)) {
        Request.aClass(type).getRunner().run(notifier);
      }
    }
  }

  private static boolean hasTests(Class<?> type) {
    if (type.isAnnotationPresent(RunWith.class)
        || junit.framework.Test.class.isAssignableFrom(type)
        || JUnit4Adapter.hasSuiteMethod(type)) {
      return true;
    }
    for (Class<?> step = type; step != null; step = step.getSuperclass()) {
      for (Method method : step.getDeclaredMethods()) {
        if (method.isAnnotationPresent(Test.class)) {
          return true;
        }
      }
    }
    return false;
  }
}
