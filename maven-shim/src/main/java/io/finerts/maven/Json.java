package io.finerts.maven;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;

/** Writes plain values as JSON. Maven's core exports no library that does. */
final class Json {
  private Json() {}

  /** Any other object, such as one of Maven's components, is written as null. */
  static String of(Object value) {
    if (value instanceof Boolean || value instanceof Integer || value instanceof Long) {
      return value.toString();
    }
    if (value instanceof CharSequence || value instanceof File || value instanceof Path) {
      return quote(value.toString());
    }
    if (value instanceof Object[]) {
      return of(Arrays.asList((Object[]) value));
    }
    if (value instanceof Collection) {
      StringJoiner list = new StringJoiner(",", "[", "]");
      ((Collection<?>) value).forEach(item -> list.add(of(item)));
      return list.toString();
    }
    if (value instanceof Map) {
      StringJoiner map = new StringJoiner(",", "{", "}");
      ((Map<?, ?>) value).forEach((key, item) -> map.add(quote("" + key) + ':' + of(item)));
      return map.toString();
    }
    return "null";
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        quoted.append(String.format("\\u%04x", (int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }
}
