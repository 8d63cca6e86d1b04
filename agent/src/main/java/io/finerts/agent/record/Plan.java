package io.finerts.agent.record;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What Python decided for this JVM. Each line of the file is a key, a space and a value. */
public final class Plan {
  private static final Map<String, List<String>> VALUES = new HashMap<>();
  private static final Set<String> PROJECT_CLASSES = new HashSet<>();
  private static final Set<String> CLASS_PATH = new HashSet<>();
  private static final Set<String> LEFT_OUT = new HashSet<>();
  private static final Set<String> ELSEWHERE = new HashSet<>();
  private static File folder;
  private static boolean forThisJvm;

  private Plan() {}

  /** A later file replaces the values of the keys that it has. */
  public static void read(File file) throws IOException {
    folder = file.getParentFile();
    Set<String> keys = new HashSet<>();
    for (String line : Files.readAllLines(file.toPath(), StandardCharsets.UTF_8)) {
      int space = line.indexOf(' ');
      String key = line.substring(0, space);
      if (keys.add(key)) {
        VALUES.put(key, new ArrayList<String>());
      }
      VALUES.get(key).add(unescape(line.substring(space + 1)));
    }
    PROJECT_CLASSES.clear();
    PROJECT_CLASSES.addAll(values("class"));
    CLASS_PATH.addAll(values("path"));
    ELSEWHERE.addAll(values("elsewhere"));
    // On JDK 8 java.home is the jre folder inside the JDK.
    File home = new File(System.getProperty("java.home")).getCanonicalFile();
    File expected = new File(values("jdk").get(0)).getCanonicalFile();
    forThisJvm = expected.equals(home) || expected.equals(home.getParentFile());
    if (forThisJvm) {
      LEFT_OUT.addAll(values("leave"));
    }
  }

  private static String unescape(String value) {
    return value.indexOf('%') < 0
        ? value
        : value.replace("%0A", "\n").replace("%0D", "\r").replace("%25", "%");
  }

  public static List<String> values(String key) {
    return VALUES.containsKey(key) ? VALUES.get(key) : Collections.<String>emptyList();
  }

  public static File folder() {
    return folder;
  }

  public static boolean isForThisJvm() {
    return forThisJvm;
  }

  /** Takes a binary name, with dots. */
  public static boolean isProjectClass(String name) {
    return PROJECT_CLASSES.contains(name);
  }

  public static int projectClassCount() {
    return PROJECT_CLASSES.size();
  }

  /** For the jars that the build tool adds to run the tests. Call it before any test starts. */
  public static void addToClassPath(List<String> paths) throws IOException {
    for (String path : paths) {
      CLASS_PATH.add(new File(path).getAbsolutePath());
      CLASS_PATH.add(new File(path).getCanonicalPath());
    }
  }

  public static boolean isOnClassPath(String path) {
    return CLASS_PATH.contains(path);
  }

  /** Whether the build tool added this jar to the JVM, for its own use. */
  public static boolean isOfRunner(String path) {
    for (String folder : values("runner-folder")) {
      if (path.startsWith(folder) && !values("path").contains(path)) {
        return true;
      }
    }
    return false;
  }

  /** The root is the class that the build asked for. A shard leaves whole classes to the others. */
  public static boolean leavesOut(String test, String root) {
    int nested = root.indexOf('$', root.lastIndexOf('.') + 2);
    String top = nested < 0 ? root : root.substring(0, nested);
    String owner = isProjectClass(top) ? top : isProjectClass(root) ? root : "";
    return LEFT_OUT.contains(test) || ELSEWHERE.contains(owner);
  }
}
