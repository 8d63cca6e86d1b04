package io.finerts.maven;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;

/** Reads and sets a configured mojo by reflection, which suits every version of a plugin. */
final class Mojos {
  private Mojos() {}

  static Map<String, Object> fields(Object mojo) throws IllegalAccessException {
    Map<String, Object> values = new TreeMap<>();
    for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          values.putIfAbsent(field.getName(), field.get(mojo));
        }
      }
    }
    return values;
  }

  /** Does nothing if this version of the plugin has no such field. */
  static void set(Object mojo, String name, Object value) throws IllegalAccessException {
    for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          field.set(mojo, value);
          return;
        }
      }
    }
  }

  /** Calls a method that needs no argument, and returns null if there is none. */
  static Object call(Object target, String name) throws ReflectiveOperationException {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        int needed = method.getParameterCount() - (method.isVarArgs() ? 1 : 0);
        if (method.getName().equals(name) && needed == 0) {
          method.setAccessible(true);
          return method.isVarArgs()
              ? method.invoke(
                  target, Array.newInstance(method.getParameterTypes()[0].getComponentType(), 0))
              : method.invoke(target);
        }
      }
    }
    return null;
  }
}
