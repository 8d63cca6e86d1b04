package io.finerts.agent.jdk;

import io.finerts.agent.record.Plan;
import io.finerts.agent.rewrite.Hook;
import io.finerts.agent.state.JvmSettings;
import java.util.Properties;

/**
 * Records the names, never the values, of the properties and environment variables that are read.
 * A library that walks through all of them relies on those that it then looks up.
 */
public final class SettingHooks {
  private static final String UNIX_ENVIRONMENT = "java.lang.ProcessEnvironment$StringEnvironment";
  private static final String WINDOWS_ENVIRONMENT = "java.lang.ProcessEnvironment";
  private static final Properties SYSTEM = System.getProperties();
  private static final String[] OF_LAUNCH = Plan.values("launch-prefix").toArray(new String[0]);

  private SettingHooks() {}

  /** Whether a property counts as part of the launch, on which every test relies anyway. */
  public static boolean isOfLaunch(String property) {
    return Caller.startsWithAny(property, OF_LAUNCH);
  }

  public static void register() {
    Hook property =
        new Lookup("property") {
          @Override
          protected boolean wants(Object self, Object name) {
            return (self == SYSTEM || self instanceof String)
                && name instanceof String
                && !isOfLaunch((String) name);
          }
        };
    property
        .on("java.lang.System", "getProperty(")
        .on("java.util.Properties", "getProperty(", "get(", "getOrDefault(", "containsKey(");
    if (System.getProperty("java.specification.version").equals("1.8")) {
      property.on("java.util.Hashtable", "get(", "getOrDefault(", "containsKey(");
    }
    new Walk("property") {
      @Override
      protected boolean wants(Object self, Object first) {
        return self == SYSTEM;
      }
    }.on("java.util.Properties", "stringPropertyNames(", "propertyNames(", "list(", "store(")
        .onAny("java.util.Properties", "entrySet(", "keySet(", "keys(", "forEach(", "clone(");
    new Lookup("env")
        .on("java.lang.System", "getenv(Ljava/lang/String;)")
        .on(UNIX_ENVIRONMENT, "get(", "containsKey(")
        .onAny(WINDOWS_ENVIRONMENT, "get(", "containsKey(");
    new Walk("env")
        .on(UNIX_ENVIRONMENT, "entrySet(", "keySet(", "values(")
        .onAny(WINDOWS_ENVIRONMENT, "entrySet(", "keySet(", "values(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object zone, Object second) {
        JvmSettings.timeZoneIsAboutToChange();
        return null;
      }
    }.on("java.util.TimeZone", "setDefault(");
  }

  private static class Lookup extends Hook {
    private final String kind;

    Lookup(String kind) {
      super(false);
      this.kind = kind;
    }

    @Override
    protected Object enter(Object self, Object name, Object second) {
      if (name instanceof String) {
        Caller.find().charge(kind, (String) name);
      }
      return null;
    }
  }

  private static class Walk extends Hook {
    private final String kind;

    Walk(String kind) {
      super(false);
      this.kind = kind;
    }

    @Override
    protected Object enter(Object self, Object first, Object second) {
      Caller caller = Caller.find();
      if (caller.isProject()) {
        caller.charge(kind, "*");
      }
      return null;
    }
  }
}
