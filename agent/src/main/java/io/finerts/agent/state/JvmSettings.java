package io.finerts.agent.state;

import io.finerts.agent.jdk.SettingHooks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;

/** Watches what a test can leave behind in the JDK: properties, the locale and the time zone. */
public final class JvmSettings {
  private static final Map<String, String> FIRST = new HashMap<>();
  private static Map<Object, Object> properties;
  private static Locale locale;
  private static volatile String timeZone;

  private JvmSettings() {}

  /** Asking for the time zone fixes it, so it is watched only once somebody sets it. */
  public static void timeZoneIsAboutToChange() {
    if (timeZone == null) {
      timeZone = TimeZone.getDefault().getID();
    }
  }

  /** The settings that changed since the last call, with a fingerprint of each new value. */
  static synchronized Map<String, Long> changes() {
    Map<String, Long> changed = new HashMap<>();
    Map<Object, Object> now = System.getProperties();
    if (properties == null || !properties.equals(now)) {
      Map<Object, Object> before = properties;
      properties = new HashMap<>();
      properties.putAll((Map<?, ?>) System.getProperties().clone());
      if (before != null) {
        compare(before, changed);
      }
    }
    if (locale != null && !locale.equals(Locale.getDefault())) {
      note("default locale", locale.toString(), Locale.getDefault().toString(), changed);
    }
    locale = Locale.getDefault();
    if (timeZone != null && !timeZone.equals(TimeZone.getDefault().getID())) {
      note("default time zone", timeZone, TimeZone.getDefault().getID(), changed);
      timeZone = TimeZone.getDefault().getID();
    }
    return changed;
  }

  /** The value that a default had at first has the fingerprint 0. */
  private static void note(String name, String before, String now, Map<String, Long> changed) {
    FIRST.putIfAbsent(name, before);
    changed.put(name, now.equals(FIRST.get(name)) ? 0 : 1L << 32 | now.hashCode() & 0xffffffffL);
  }

  private static void compare(Map<Object, Object> before, Map<String, Long> changed) {
    Set<Object> names = new HashSet<>(before.keySet());
    names.addAll(properties.keySet());
    for (Object name : names) {
      Object value = properties.get(name);
      if (!Objects.equals(value, before.get(name)) && !SettingHooks.isOfLaunch(name.toString())) {
        changed.put("property " + name, (long) Objects.hashCode(value));
      }
    }
  }
}
