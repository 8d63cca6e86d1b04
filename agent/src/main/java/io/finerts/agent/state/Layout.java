package io.finerts.agent.state;

import io.finerts.agent.jdk.Caller;
import io.finerts.agent.record.Plan;
import java.lang.instrument.Instrumentation;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Which fields of a class are state that one test can leave for another. */
public final class Layout {
  /** Objects that equal values stand for. Their insides only cache what follows from the value. */
  private static final String[] VALUES = {
    "java.time.", "java.math.", "java.util.Locale", "java.util.UUID", "java.io.File",
    "java.net.URI", "java.util.regex.Pattern", "java.lang.Class", "java.lang.reflect.Method",
    "java.lang.reflect.Field", "java.lang.reflect.Constructor", "sun.nio.cs.", "sun.nio.fs."
  };

  /** Machinery that changes with every use, and holds nothing that project code computed. */
  private static final String[] MACHINERY = {
    "java.lang.ClassLoader", "java.lang.Thread", "java.lang.Throwable", "java.lang.Module",
    "java.lang.Package", "java.lang.invoke.", "java.lang.reflect.", "java.lang.ref.ReferenceQueue",
    "java.io.Print", "java.net.", "java.nio.channels.", "java.nio.charset.", "java.security.",
    "java.text.", "java.util.Random", "java.util.ResourceBundle", "java.util.Timer",
    "java.util.TimeZone", "java.util.concurrent.locks.", "java.util.concurrent.ThreadLocalRandom",
    "javax.crypto.", "javax.net.", "sun.", "jdk.", "com.sun.", "java.util.logging.", "org.slf4j.",
    "ch.qos.logback.", "org.apache.logging.", "org.apache.log4j.", "org.apache.commons.logging.",
    "org.jboss.logging.", "io.netty.", "org.mockito.", "org.junit.", "org.testng.", "groovy.",
    "org.codehaus.groovy.", "org.springframework.", "org.hibernate.", "com.zaxxer.", "io.finerts."
  };

  private static final String[] CONTAINERS = {
    "org.springframework.util.", "org.springframework.cache.", "java.lang.ThreadLocal",
    "java.lang.reflect.Proxy"
  };

  /** The views and counters that a collection makes or moves when it is merely read. */
  private static final List<String> BOOKKEEPING =
      Arrays.asList("keySet", "values", "entrySet", "navigableKeySet", "descendingMap", "modCount");

  private static final Map<Class<?>, Layout> OF_CLASS = new ConcurrentHashMap<>();
  private static Instrumentation instrumentation;

  /** The project class that this is, or is a lambda or proxy of; otherwise null. */
  final String projectClass;

  final long nameHash;
  final boolean isValue;
  final boolean isMachinery;
  final Field[] fields;

  private Layout(Class<?> type) throws ReflectiveOperationException {
    String name = type.getName();
    int generated = name.indexOf("$$");
    String written = generated < 0 ? name : name.substring(0, generated);
    projectClass = Plan.isProjectClass(written) ? written : null;
    nameHash = written.hashCode();
    isValue = Caller.startsWithAny(name, VALUES) && !ClassLoader.class.isAssignableFrom(type);
    List<Field> found = new ArrayList<>();
    Class<?> step = type;
    for (; step != null && !isValue && !isMachinery(step); step = step.getSuperclass()) {
      for (Field field : step.getDeclaredFields()) {
        if (isState(step, field)) {
          found.add(accessible(field));
        }
      }
    }
    isMachinery = step == type && !isValue;
    fields = found.toArray(new Field[0]);
  }

  public static void openModulesWith(Instrumentation given) {
    instrumentation = given;
  }

  static Layout of(Class<?> type) throws ReflectiveOperationException {
    Layout layout = OF_CLASS.get(type);
    if (layout == null) {
      layout = new Layout(type);
      OF_CLASS.put(type, layout);
    }
    return layout;
  }

  private static boolean isMachinery(Class<?> type) {
    String name = type.getName();
    if (Plan.isProjectClass(name) || Caller.startsWithAny(name, CONTAINERS)) {
      return false;
    }
    return Caller.startsWithAny(name, MACHINERY) && !name.contains("$$Lambda")
        || Executor.class.isAssignableFrom(type);
  }

  private static boolean isState(Class<?> owner, Field field) {
    if (Modifier.isStatic(field.getModifiers())) {
      return false;
    }
    if (owner == Reference.class) {
      return field.getName().equals("referent");
    }
    return Plan.isProjectClass(owner.getName()) || !BOOKKEEPING.contains(field.getName());
  }

  /** Opens the field's package to the agent alone: tests get no access that they would lack. */
  static Field accessible(Field field) throws ReflectiveOperationException {
    open(field.getDeclaringClass());
    field.setAccessible(true);
    return field;
  }

  static void open(Class<?> type) throws ReflectiveOperationException {
    if (Modules.GET == null) {
      return;
    }
    Object module = Modules.GET.invoke(type);
    Object agent = Modules.GET.invoke(Layout.class);
    String name = Caller.packageOf(type.getName());
    if ((Boolean) Modules.IS_NAMED.invoke(module) && Modules.OPENED.add(name)) {
      Map<String, Set<Object>> opens = Collections.singletonMap(name, Collections.singleton(agent));
      Set<Object> none = Collections.emptySet();
      Map<Object, Object> nothing = Collections.emptyMap();
      Modules.REDEFINE.invoke(instrumentation, module, none, nothing, opens, none, nothing);
    }
  }

  /** The module API, which Java 8 lacks. */
  private static final class Modules {
    static final Set<String> OPENED = ConcurrentHashMap.newKeySet();
    static final Method GET = find(Class.class, "getModule");
    static final Method IS_NAMED = GET == null ? null : find(GET.getReturnType(), "isNamed");
    static final Method REDEFINE = find(Instrumentation.class, "redefineModule");

    private static Method find(Class<?> type, String name) {
      for (Method method : type.getMethods()) {
        if (method.getName().equals(name)) {
          return method;
        }
      }
      return null;
    }
  }
}
