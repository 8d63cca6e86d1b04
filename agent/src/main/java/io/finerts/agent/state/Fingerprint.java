package io.finerts.agent.state;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * A hash of a field and all objects that it reaches, whoever's classes they are. It reads fields
 * and calls none of the objects' methods, so it changes nothing and runs no project code.
 */
final class Fingerprint {
  private static final int MOST_OBJECTS = 200_000;
  private static final int COST_OF_OBJECT = 10;

  private final IdentityHashMap<Object, Integer> seen = new IdentityHashMap<>();
  private final ArrayDeque<Object> waiting = new ArrayDeque<>();

  /** The same in every JVM for the same values, as far as that can be had. */
  long hash;

  /** Covers the objects that are known only by identity. */
  long identities;

  /** The project classes whose objects were reached, and whose code a container may call. */
  final Set<String> projectClasses = new HashSet<>();

  long cost;
  boolean canChange;
  boolean isComplete = true;

  /** Whether a future was found that is not done. */
  boolean awaitsResult;

  Fingerprint(Field field, Object holder) throws ReflectiveOperationException {
    addField(field, holder);
    while (isComplete && !waiting.isEmpty()) {
      expand(waiting.poll());
      cost += COST_OF_OBJECT;
      isComplete &= seen.size() <= MOST_OBJECTS;
    }
  }

  private void mix(long value) {
    hash = (Long.rotateLeft(hash, 23) ^ value) * 0x9E3779B97F4A7C15L;
  }

  private void addField(Field field, Object holder) throws ReflectiveOperationException {
    canChange |= !Modifier.isFinal(field.getModifiers());
    Class<?> type = field.getType();
    if (!type.isPrimitive()) {
      add(field.get(holder));
    } else if (type == boolean.class) {
      mix(field.getBoolean(holder) ? 1 : 0);
    } else if (type == double.class || type == float.class) {
      mix(Double.doubleToLongBits(field.getDouble(holder)));
    } else {
      mix(field.getLong(holder));
    }
  }

  private void add(Object value) {
    cost++;
    if (value == null) {
      mix(0);
    } else if (value instanceof String || value instanceof Integer) {
      mix(value.hashCode() | 1L << 32);
    } else {
      Integer index = seen.get(value);
      if (index == null) {
        index = seen.size() + 1;
        seen.put(value, index);
        waiting.add(value);
      }
      mix(index);
    }
  }

  private void expand(Object object) throws ReflectiveOperationException {
    if (object.getClass().isArray()) {
      addArray(object);
    } else if (object instanceof StringBuilder || object instanceof StringBuffer) {
      // By content: what lies in the buffer of an emptied builder is no state.
      canChange = true;
      add(object.toString());
    } else if (object instanceof Enum && object.getClass().getClassLoader() == null) {
      add(((Enum<?>) object).name());
    } else if (object instanceof ClassValue) {
      isComplete = false;
    } else {
      addObject(object, Layout.of(object.getClass()));
    }
  }

  private void addObject(Object object, Layout layout) throws ReflectiveOperationException {
    mix(layout.nameHash);
    if (layout.projectClass != null) {
      projectClasses.add(layout.projectClass);
    }
    if (layout.isValue) {
      add(object.toString());
    } else if (layout.isMachinery) {
      identities = identities * 31 + System.identityHashCode(object);
    }
    for (Field field : layout.fields) {
      addField(field, object);
    }
    if (object instanceof ThreadLocal) {
      canChange = true;
      addValuesOf((ThreadLocal<?>) object);
    } else if (object.getClass() == FutureTask.class || object instanceof CompletableFuture) {
      awaitsResult |= !((Future<?>) object).isDone();
    }
  }

  private void addValuesOf(ThreadLocal<?> local) throws ReflectiveOperationException {
    for (Thread thread : ThreadLocals.threads()) {
      Object map = ThreadLocals.MAP.invoke(local, thread);
      Object[] table = map == null ? new Object[0] : (Object[]) ThreadLocals.TABLE.get(map);
      for (Object entry : table) {
        if (entry != null && ((Reference<?>) entry).get() == local) {
          add(ThreadLocals.VALUE.get(entry));
        }
      }
    }
  }

  private void addArray(Object array) {
    int length = Array.getLength(array);
    canChange |= length > 0;
    mix(length);
    if (array instanceof Object[]) {
      for (Object element : (Object[]) array) {
        add(element);
      }
    } else {
      cost += length / 8;
      mix(Arrays.deepHashCode(new Object[] {array}));
    }
  }

  /** The way to a thread's value of a ThreadLocal that does not compute it. */
  private static final class ThreadLocals {
    static final Method MAP;
    static final Field TABLE;
    static final Field VALUE;

    static Thread[] threads() {
      ThreadGroup group = Thread.currentThread().getThreadGroup();
      while (group.getParent() != null) {
        group = group.getParent();
      }
      Thread[] threads = new Thread[group.activeCount() + 16];
      return Arrays.copyOf(threads, group.enumerate(threads));
    }

    static {
      try {
        Layout.open(ThreadLocal.class);
        MAP = ThreadLocal.class.getDeclaredMethod("getMap", Thread.class);
        MAP.setAccessible(true);
        TABLE = Layout.accessible(MAP.getReturnType().getDeclaredField("table"));
        VALUE = Layout.accessible(TABLE.getType().getComponentType().getDeclaredField("value"));
      } catch (ReflectiveOperationException missing) {
        throw new IllegalStateException(missing);
      }
    }
  }
}
