package io.finerts.agent.state;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A loaded project class, with those of its static fields that can hold changing state. */
public final class ProjectClass {
  private static final Map<String, ProjectClass> LOADED = new ConcurrentHashMap<>();

  private final String name;
  private final WeakReference<ClassLoader> loader;
  private final List<String> supertypes;
  private final Map<String, Root> roots = new HashMap<>();
  private volatile boolean readable;

  private ProjectClass(String name, ClassLoader loader, List<String> supertypes) {
    this.name = name;
    this.loader = new WeakReference<>(loader);
    this.supertypes = supertypes;
  }

  public static void loaded(
      String name,
      ClassLoader loader,
      List<String> supertypes,
      List<String> statics,
      boolean hasInitialiser) {
    ProjectClass known = LOADED.get(name);
    if (known == null || known.loader.get() != loader) {
      ProjectClass type = new ProjectClass(name, loader, supertypes);
      for (String field : statics) {
        type.roots.put(field, new Root(type, field));
      }
      type.readable = !hasInitialiser;
      LOADED.put(name, type);
    }
  }

  public static ProjectClass named(String name) {
    return LOADED.get(name);
  }

  static List<Root> allRoots() {
    List<Root> all = new ArrayList<>();
    for (ProjectClass type : LOADED.values()) {
      all.addAll(type.roots.values());
    }
    return all;
  }

  Collection<Root> roots() {
    return roots.values();
  }

  /** Called as the initialiser returns: what the fields hold now is the initialiser's work. */
  public void initialised() {
    for (Root root : roots.values()) {
      root.remember();
    }
    readable = true;
  }

  /** Finds a static field as the JVM does, here or in a supertype. */
  Root root(String field) {
    Root root = roots.get(field);
    for (int i = 0; root == null && i < supertypes.size(); i++) {
      ProjectClass supertype = LOADED.get(supertypes.get(i));
      root = supertype == null ? null : supertype.root(field);
    }
    return root;
  }

  /** Whether reading a field cannot start an initialiser, or wait for one. */
  boolean isReadable() {
    ProjectClass parent = LOADED.get(supertypes.get(0));
    return readable && (parent == null || parent.isReadable());
  }

  String name() {
    return name;
  }

  Class<?> type() throws ClassNotFoundException {
    return Class.forName(name, false, loader.get());
  }
}
