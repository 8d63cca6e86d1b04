package io.finerts.agent.rewrite;

import io.finerts.agent.jdk.Caller;
import io.finerts.agent.jdk.FileHooks;
import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Plan;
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
  private static final ConcurrentMap<String, Boolean> IS_KNOWN = new ConcurrentHashMap<>();

  private Libraries() {}

  static void loaded(String name, ProtectionDomain domain, byte[] bytes) {
    URL location =
        domain == null || domain.getCodeSource() == null
            ? null
            : domain.getCodeSource().getLocation();
    if (location == null || !location.getProtocol().equals("file")) {
      return;
    }
    String own = Caller.packageOf(name);
    lead(own, own);
    if (Caller.isFramework(name)) {
      return;
    }
    noteUnknownSource(name, location);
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

  /** A class from outside the class path, through a test's own loader, is a file that it read. */
  private static void noteUnknownSource(String name, URL location) {
    String key = location.getPath();
    if (Boolean.TRUE.equals(IS_KNOWN.get(key))) {
      return;
    }
    File source;
    try {
      source = new File(location.toURI());
    } catch (URISyntaxException | IllegalArgumentException unescaped) {
      source = new File(key);
    }
    boolean known = Plan.isOnClassPath(source.getPath());
    IS_KNOWN.put(key, known);
    if (!known) {
      FileHooks.readByAll(
          source.isDirectory() ? new File(source, name.replace('.', '/') + ".class") : source);
    }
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
