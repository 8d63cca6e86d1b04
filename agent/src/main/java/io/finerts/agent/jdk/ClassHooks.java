package io.finerts.agent.jdk;

import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.rewrite.Hook;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Records reflection on project classes, and lookups of classes and resources by name. */
public final class ClassHooks {
  private static final String[] JDK_PACKAGES = {"java.", "jdk.", "sun.", "io.finerts."};
  private static final Set<String> TEST_CLASSES = ConcurrentHashMap.newKeySet();
  private static final ThreadLocal<Object> ENUM_BEING_LISTED = new ThreadLocal<>();

  private ClassHooks() {}

  /** What a test framework reads from a test class is the test's declaration, not reflection. */
  public static void declareTestClass(Class<?> type) {
    if (type != null && TEST_CLASSES.add(type.getName())) {
      declareTestClass(type.getSuperclass());
      declareTestClass(type.getEnclosingClass());
      for (Class<?> implemented : type.getInterfaces()) {
        declareTestClass(implemented);
      }
    }
  }

  public static void register() {
    Caller.find();
    registerReflection();
    registerClassLookups();
    registerResources();
  }

  private static void registerReflection() {
    // Each is entered before the JDK's own cache is consulted.
    new Reflection("members", false)
        .on("java.lang.Class", "privateGetDeclared", "privateGetPublic")
        .onAny("java.lang.Class", "getDeclaredClasses(", "getRecordComponents(");
    new Reflection("header", true)
        .on("java.lang.Class", "annotationData(")
        .on("java.lang.Class", "getGenericS", "getGenericInterfaces(", "getTypeParameters(")
        .onAny("java.lang.Class", "getPermittedSubclasses(", "getAnnotatedS", "getAnnotatedI");
    new Reflection("members", false)
        .on("java.io.ObjectStreamClass", "lookup(Ljava/lang/Class;Z)")
        .on("java.beans.Introspector", "getBeanInfo(")
        .on(
            "java.lang.invoke.MethodHandles$Lookup",
            "findStatic",
            "findVirtual(",
            "findSpecial(",
            "findConstructor(",
            "findGetter(",
            "findSetter(",
            "findVarHandle(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object loader, Object interfaces) {
        for (Class<?> type : interfaces == null ? new Class<?>[0] : (Class<?>[]) interfaces) {
          if (isOfProject(type)) {
            reflected("members", type);
          }
        }
        return null;
      }
    }.on("java.lang.reflect.Proxy", "newProxyInstance(Ljava/lang/ClassLoader;", "getProxyClass(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        lookedUp(((Package) self).getName() + ".package-info");
        return null;
      }
    }.on("java.lang.Package", "getPackageInfo(");
    // Enum.valueOf and EnumSet find values() by reflection, and rely on nothing but its result.
    new Hook(true) {
      @Override
      protected boolean wants(Object type, Object first) {
        return isOfProject(type);
      }

      @Override
      protected Object enter(Object type, Object first, Object second) {
        Mark.of("lookup", ((Class<?>) type).getName(), "").hit();
        ENUM_BEING_LISTED.set(type);
        return type;
      }

      @Override
      protected void exit(Object type, Object result, boolean thrown) {
        ENUM_BEING_LISTED.remove();
      }
    }.on("java.lang.Class", "getEnumConstantsShared(");
  }

  private static void registerClassLookups() {
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        lookedUp(first instanceof String ? first : second);
        return null;
      }
    }.on("java.lang.Class", "forName(");
    // The JVM calls loadClass too, for classes that it only verifies against. A hit is therefore
    // kept apart, and counts only for tests whose own code calls that method.
    new Hook(true) {
      @Override
      protected Object enter(Object loader, Object name, Object second) {
        return name;
      }

      @Override
      protected void exit(Object name, Object result, boolean thrown) {
        if (thrown) {
          lookedUp(name);
        } else if (Plan.isProjectClass((String) name)) {
          Mark.of("loaded", (String) name, "").hit();
        }
      }
    }.on("java.lang.ClassLoader", "loadClass(Ljava/lang/String;)");
  }

  private static void registerResources() {
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        String name = (String) (second instanceof String ? second : first);
        if (name != null && name.startsWith("META-INF/services/java")) {
          // The JDK looks for providers of its own services once, and keeps them.
          Recorder.chargeToAll(Mark.of("resource", name, ""));
        } else if (name != null) {
          Caller.find().charge("resource", name);
        }
        return null;
      }
    }.on("java.lang.ClassLoader", "getResource(", "getResources(", "getResourceAsStream(")
        .on("java.net.URLClassLoader", "getResourceAsStream(", "findResource(", "findResources(")
        .on(
            "jdk.internal.loader.BuiltinClassLoader",
            "findResource(Ljava/lang/String;Ljava/lang/String;)",
            "findResourceAsStream(");
    new Memo("bundle") {
      @Override
      protected String key(Object self, Object name) {
        return name == null || Caller.startsWithAny((String) name, JDK_PACKAGES)
            ? null
            : (String) name;
      }
    }.on("java.util.ResourceBundle", "getBundle(Ljava/lang/String;");
  }

  private static void lookedUp(Object name) {
    if (!(name instanceof String) || ((String) name).length() > Caller.LONGEST_NAME) {
      return;
    }
    String element = (String) name;
    if (element.startsWith("[") && element.endsWith(";")) {
      element = element.substring(element.indexOf('L') + 1, element.length() - 1);
    }
    if (!Caller.startsWithAny(element, JDK_PACKAGES) && !Caller.isFramework(element)) {
      askedFor("lookup", element);
    }
  }

  private static void reflected(String kind, Class<?> type) {
    if (ENUM_BEING_LISTED.get() != type) {
      askedFor(kind, type.getName());
    }
  }

  private static void askedFor(String kind, String className) {
    Caller caller = Caller.find();
    boolean discovering = !Recorder.isTesting() || TEST_CLASSES.contains(className);
    if (!(discovering && Caller.isFramework(caller.name))) {
      caller.charge(kind, className);
    }
  }

  private static boolean isOfProject(Object type) {
    return type instanceof Class && Plan.isProjectClass(((Class<?>) type).getName());
  }

  /** Reflection on the receiver, or on the first argument of a method outside Class. */
  private static final class Reflection extends Hook {
    private final String kind;
    private final boolean partOfDeclaration;

    Reflection(String kind, boolean partOfDeclaration) {
      super(false);
      this.kind = kind;
      this.partOfDeclaration = partOfDeclaration;
    }

    @Override
    protected boolean wants(Object self, Object first) {
      Object type = self instanceof Class ? self : first;
      return isOfProject(type)
          && !(partOfDeclaration && TEST_CLASSES.contains(((Class<?>) type).getName()));
    }

    @Override
    protected Object enter(Object self, Object first, Object second) {
      reflected(kind, (Class<?>) (self instanceof Class ? self : first));
      return null;
    }
  }
}
