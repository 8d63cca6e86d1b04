package io.finerts.agent.record;

import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Something that a test can use: a method, a file, a property. Marks are numbered per JVM. */
public final class Mark {
  private static final ConcurrentMap<String, Mark> BY_KEY = new ConcurrentHashMap<>(1 << 13);
  private static volatile Mark[] byId = new Mark[1 << 13];
  private static volatile int count;

  public final int id;
  final String kind;
  final String name;

  /** The package of the library that asked, or empty if the project or its test framework did. */
  final String by;

  /** For a file, its state when it was first read. */
  public volatile String seen;

  /** For a method, the static fields that it names, as pairs of owner and name. */
  public volatile String[] statics;

  boolean announced;

  private Mark(int id, String kind, String name, String by) {
    this.id = id;
    this.kind = kind;
    this.name = name;
    this.by = by;
  }

  public static Mark of(String kind, String name, String by) {
    String key = kind + ' ' + by + ' ' + name;
    Mark mark = BY_KEY.get(key);
    return mark != null ? mark : create(key, kind, name, by);
  }

  public static Mark withId(int id) {
    return byId[id];
  }

  static int count() {
    return count;
  }

  public boolean isOfKind(String other) {
    return kind.equals(other);
  }

  public String name() {
    return name;
  }

  /** Charges this mark to whatever is running. */
  public void hit() {
    Probes.hit(id);
  }

  private static synchronized Mark create(String key, String kind, String name, String by) {
    Mark mark = BY_KEY.get(key);
    if (mark == null) {
      if (count == Probes.CAPACITY) {
        throw new IllegalStateException("more than " + count + " methods and files in one JVM");
      }
      mark = new Mark(count++, kind, name, by);
      Mark[] marks = mark.id < byId.length ? byId : Arrays.copyOf(byId, 2 * byId.length);
      marks[mark.id] = mark;
      byId = marks;
      BY_KEY.put(key, mark);
    }
    return mark;
  }
}
