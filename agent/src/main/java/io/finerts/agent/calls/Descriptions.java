package io.finerts.agent.calls;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Describes an object by what a test can assert of it. No private field is read. */
final class Descriptions {
  private static final int MOST_CHARACTERS = 4000;
  private static final int MOST_ITEMS = 300;
  private static final int DEEPEST = 3;
  private static final Pattern IDENTITY = Pattern.compile("@[0-9a-f]{4,8}\\b|\\$Lambda|\\$Proxy");
  private static final List<Class<?>> BOXES =
      Arrays.<Class<?>>asList(
          Boolean.class, Byte.class, Character.class, Short.class, Integer.class, Long.class,
          Float.class, Double.class);

  private Descriptions() {}

  static List<Object> of(Object value) {
    List<Object> literal = literal(value, 0);
    if (literal != null) {
      return literal;
    }
    boolean nested = value instanceof Object[];
    String text = nested ? Arrays.deepToString((Object[]) value) : value.toString();
    Class<?> type = value.getClass();
    boolean isValue =
        type.getName().matches("java\\.(math|time|net|util\\.(Date|Locale|UUID)).*")
            && Modifier.isPublic(type.getModifiers());
    String shown = isValue ? type.getName() : "";
    return isSteady(text) ? list(nested ? "texts" : "text", shown, text) : list("object", shown);
  }

  /** Its public classes, the nearest first. */
  static List<Object> ofThrown(Throwable thrown) {
    List<Object> described = list("throws");
    for (Class<?> type = thrown.getClass(); type != Object.class; type = type.getSuperclass()) {
      if (isNameable(type)) {
        described.add(type.getName());
      }
    }
    return described;
  }

  private static boolean isNameable(Class<?> type) {
    return type == null
        || Modifier.isPublic(type.getModifiers())
            && !type.getName().matches("(sun|com\\.sun|jdk)\\..*")
            && isNameable(type.getEnclosingClass());
  }

  private static boolean isSteady(String text) {
    return text != null
        && text.length() <= MOST_CHARACTERS
        && !IDENTITY.matcher(text).find()
        && (Guard.folder == null || !text.contains(Guard.folder.getFileName().toString()));
  }

  /** Null if Java has no literal for it. */
  private static List<Object> literal(Object value, int depth) {
    if (value == null) {
      return list("null");
    }
    int box = BOXES.indexOf(value.getClass());
    if (box >= 0) {
      Object number = box == 0 ? (Boolean) value ? 1 : 0 : box == 2 ? (int) (Character) value : value;
      return list("ZBCSIJFD".substring(box, box + 1), box < 6 ? number : value.toString());
    }
    if (value instanceof String) {
      return isSteady((String) value) ? list("string", value) : null;
    }
    if (value instanceof Enum && isNameable(((Enum<?>) value).getDeclaringClass())) {
      return list("enum", ((Enum<?>) value).getDeclaringClass().getName(), ((Enum<?>) value).name());
    }
    Iterable<?> items = depth < DEEPEST ? itemsOf(value, depth) : null;
    if (items == null) {
      return null;
    }
    List<Object> described = new ArrayList<>();
    for (Object item : items) {
      List<Object> each = described.size() < MOST_ITEMS ? literal(item, depth + 1) : null;
      if (each == null) {
        return null;
      }
      described.add(each);
    }
    if (value.getClass().isArray()) {
      return list("array", value.getClass().getName().substring(1).replace('.', '/'), described);
    }
    if (value instanceof Set || value instanceof Map) {
      described.sort(Comparator.comparing(Object::toString));
    }
    String kind = value instanceof Map ? "map" : value instanceof Set ? "set" : "items";
    return list(value instanceof List ? "list" : kind, described);
  }

  /** Inside another container, only what has a value's {@code equals}. */
  private static Iterable<?> itemsOf(Object value, int depth) {
    List<Object> items = new ArrayList<>();
    if (value instanceof Map) {
      ((Map<?, ?>) value).forEach((key, item) -> items.add(Arrays.asList(key, item)));
      return items;
    }
    if (value.getClass().isArray() && depth == 0) {
      for (int i = 0; i < Math.min(Array.getLength(value), MOST_ITEMS + 1); i++) {
        items.add(Array.get(value, i));
      }
      return items;
    }
    boolean any = depth == 0 && value instanceof Iterable && !(value instanceof java.nio.file.Path);
    return any || value instanceof List || value instanceof Set ? (Iterable<?>) value : null;
  }

  static List<Object> list(Object... items) {
    return new ArrayList<>(Arrays.asList(items));
  }
}
