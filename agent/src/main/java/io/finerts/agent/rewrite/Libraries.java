package io.finerts.agent.rewrite;

import io.finerts.agent.jdk.Caller;
import io.finerts.agent.jdk.FileHooks;
import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.objectweb.asm.ClassReader;

/** Notes which library packages were loaded, and into which other packages they can lead. */
final class Libraries {
  private static final int CONSTANT_CLASS = 7;
  private static final ConcurrentMap<String, Set<String>> LEADS_TO = new ConcurrentHashMap<>();
  private static final ConcurrentMap<String, File> SOURCES = new ConcurrentHashMap<>();
  private static final String[] OF_JDK_OR_AGENT = {"java.", "jdk.", "sun.", "io.finerts."};
  private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();
  private static final File ON_CLASS_PATH = new File("");
  private static final File OF_RUNNER = new File("");

  private Libraries() {}

  static void loaded(ClassLoader loader, String name, ProtectionDomain domain, byte[] bytes) {
    URL location =
        domain == null || domain.getCodeSource() == null
            ? null
            : domain.getCodeSource().getLocation();
    if (location == null || !location.getProtocol().equals("file")) {
      return;
    }
    File source = sourceOf(location);
    if (source == OF_RUNNER) {
      Caller.addRunnerLoader(loader);
      return;
    }
    String own = Caller.packageOf(name);
    lead(own, own);
    if (!IN_USE.contains(own) && !isOnlyInspected(name)) {
      IN_USE.add(own);
      Journal.write("used", own);
    }
    if (Caller.isFramework(name)) {
      return;
    }
    if (source != ON_CLASS_PATH) {
      // A class from outside the class path, through a test's own loader, is a file that it read.
      FileHooks.readByAll(
          source.isDirectory() ? new File(source, name.replace('.', '/') + ".class") : source);
    }
    ClassReader reader;
    try {
      reader = new ClassReader(bytes);
    } catch (RuntimeException unreadable) {
      lead(own, "*");
      return;
    }
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int item = 1; item < reader.getItemCount(); item++) {
      int offset = reader.getItem(item);
      if (offset > 0 && bytes[offset - 1] == CONSTANT_CLASS) {
        lead(own, packageOf(reader.readUTF8(offset, buffer)));
      }
    }
    // A library finds its plugins by reflection, so a supertype leads to its subtypes too.
    lead(packageOf(reader.getSuperName()), own);
    for (String implemented : reader.getInterfaces()) {
      lead(packageOf(implemented), own);
    }
  }

  /** Looking for tests in a class loads the types in its signatures, and runs none of them. */
  private static boolean isOnlyInspected(String name) {
    if (Recorder.isTesting() || Caller.isFramework(name)) {
      return false;
    }
    boolean inspecting = false;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String type = frame.getClassName();
      inspecting |=
          type.equals("java.lang.Class") && frame.getMethodName().startsWith("getDeclared")
              || type.equals("sun.reflect.annotation.AnnotationParser");
      if (Caller.isFramework(type) || !Caller.startsWithAny(type, OF_JDK_OR_AGENT)) {
        return inspecting && Caller.isFramework(type);
      }
    }
    return false;
  }

  private static File sourceOf(URL location) {
    String key = location.getPath();
    if (!SOURCES.containsKey(key)) {
      File source;
      try {
        source = new File(location.toURI());
      } catch (URISyntaxException | IllegalArgumentException unescaped) {
        source = new File(key);
      }
      String path = source.getPath();
      SOURCES.put(
          key, Plan.isOfRunner(path) ? OF_RUNNER : Plan.isOnClassPath(path) ? ON_CLASS_PATH : source);
    }
    return SOURCES.get(key);
  }

  private static String packageOf(String internal) {
    return internal == null || internal.startsWith("java/") || internal.startsWith("[")
        ? null
        : Caller.packageOf(internal.replace('/', '.'));
  }

  private static void lead(String from, String to) {
    if (from == null || to == null) {
      return;
    }
    if (!LEADS_TO.containsKey(from)) {
      LEADS_TO.putIfAbsent(from, ConcurrentHashMap.<String>newKeySet());
    }
    if (LEADS_TO.get(from).add(to)) {
      Journal.write("library", from, to);
    }
  }
}
