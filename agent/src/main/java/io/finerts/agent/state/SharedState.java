package io.finerts.agent.state;

import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import java.io.File;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds out what each test leaves behind. The starts and ends of tests cut the run into intervals.
 * At the end of each, the long-lived fields that its code named are fingerprinted again. That sees
 * a cache being filled in whatever container, of the project, a library or the JDK, it is held.
 */
public final class SharedState {
  /** After this many changes of a root, its aliases are taken to be known. */
  private static final int SWEEPS = 2;

  private static final AtomicInteger INTERVAL = new AtomicInteger();
  private static final Map<String, List<Root>> OF_INSTANCES = new ConcurrentHashMap<>();
  private static final Map<Root, Set<Root>> ALIASES = new ConcurrentHashMap<>();
  private static final Set<File> FILES = ConcurrentHashMap.newKeySet();

  private SharedState() {}

  public static int interval() {
    return INTERVAL.get();
  }

  public static void fileWritten(File file) {
    FILES.add(file);
  }

  /** Watches the fields of an object that a framework keeps between tests. */
  public static void watch(Object instance) throws ReflectiveOperationException {
    List<Root> roots = new ArrayList<>();
    List<String> owners = new ArrayList<>();
    for (Class<?> type = instance.getClass(); type != null; type = type.getSuperclass()) {
      if (Plan.isProjectClass(type.getName())) {
        owners.add(type.getName());
      }
    }
    for (Field field : owners.isEmpty() ? new Field[0] : Layout.of(instance.getClass()).fields) {
      if (owners.contains(field.getDeclaringClass().getName())) {
        Root root = new Root(field, instance);
        root.remember();
        roots.add(root);
      }
    }
    for (String owner : owners) {
      OF_INSTANCES.putIfAbsent(owner, new CopyOnWriteArrayList<Root>());
      OF_INSTANCES.get(owner).addAll(roots);
    }
  }

  /** Ends an interval, and journals what changed in it as the work of what was running. */
  public static void endInterval() {
    BitSet writers = Recorder.running();
    Set<Root> named = rootsNamedBy(Recorder.takeRecentHits());
    BitSet background = Recorder.takeBackgroundHits();
    if (!background.isEmpty()) {
      Journal.write("background", interval(), background);
    }
    List<Root> changed = new ArrayList<>();
    for (Root root : named) {
      if (look(root, writers)) {
        changed.add(root);
      }
      if (!background.isEmpty() && root.busySince < 0) {
        root.busySince = interval();
      }
    }
    lookAtAliases(changed, named, writers);
    for (Map.Entry<String, Long> setting : JvmSettings.changes().entrySet()) {
      Journal.write("write", writers, setting.getKey(), setting.getValue(), -1, null);
    }
    for (File file : FILES) {
      if (FILES.remove(file) && file.isFile()) {
        Journal.write("write", writers, "file " + file, 0, -1, null);
      }
    }
    INTERVAL.incrementAndGet();
  }

  private static boolean look(Root root, BitSet writers) {
    int since = root.busySince;
    root.busySince = -1;
    boolean changed = root.hasChanged();
    if (changed) {
      Journal.write("write", writers, root.key, root.fingerprint, since, root.projectClasses);
    }
    if (since >= 0 && (!changed || root.busySince >= 0)) {
      root.busySince = since;
    }
    return changed;
  }

  /** Two fields may reach one object, so that a change through one also changes the other. */
  private static void lookAtAliases(List<Root> changed, Set<Root> named, BitSet writers) {
    Set<Root> others = new LinkedHashSet<>();
    boolean sweep = false;
    for (Root root : changed) {
      sweep |= root.isWatched() && root.changes++ < SWEEPS;
      if (ALIASES.containsKey(root)) {
        others.addAll(ALIASES.get(root));
      }
    }
    if (sweep) {
      others.addAll(ProjectClass.allRoots());
      for (List<Root> roots : OF_INSTANCES.values()) {
        others.addAll(roots);
      }
    }
    for (Root other : others) {
      if (!named.contains(other) && other.isWatched() && other.isCheap() && look(other, writers)) {
        for (Root root : changed) {
          ALIASES.putIfAbsent(root, ConcurrentHashMap.<Root>newKeySet());
          ALIASES.get(root).add(other);
        }
      }
    }
  }

  private static Set<Root> rootsNamedBy(BitSet hits) {
    Set<Root> roots = new LinkedHashSet<>();
    for (int id = hits.nextSetBit(0); id >= 0; id = hits.nextSetBit(id + 1)) {
      Mark mark = Mark.withId(id);
      String[] statics = mark.statics;
      if (statics == null) {
        // Reflection can assign a field that no instruction names.
        ProjectClass reflected = mark.isOfKind("members") ? ProjectClass.named(mark.name()) : null;
        if (reflected != null) {
          roots.addAll(reflected.roots());
        }
        continue;
      }
      for (int i = 0; i < statics.length; i += 2) {
        ProjectClass owner = ProjectClass.named(statics[i]);
        Root root = owner == null ? null : owner.root(statics[i + 1]);
        if (root != null) {
          roots.add(root);
        }
      }
      if (!OF_INSTANCES.isEmpty()) {
        List<Root> held = OF_INSTANCES.get(mark.name().substring(0, mark.name().indexOf('#')));
        if (held != null) {
          roots.addAll(held);
        }
      }
    }
    return roots;
  }
}
