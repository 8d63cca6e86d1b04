package io.finerts.agent.rewrite;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Code of ours that runs when a method of the JDK, a test framework or a library is called. */
public abstract class Hook {
  static final List<Hook> ALL = new ArrayList<>();
  static final Map<String, List<Site>> SITES = new HashMap<>();

  final int id = ALL.size();
  final boolean around;

  /** With {@code around}, {@link #exit} is called too. */
  protected Hook(boolean around) {
    this.around = around;
    ALL.add(this);
  }

  /**
   * Attaches this hook to methods, each given as the start of its name and descriptor. The class
   * must have at least one of them, or the recording is marked as incomplete.
   */
  public final Hook on(String owner, String... methods) {
    return attach(owner, true, methods);
  }

  /** Like {@link #on}, for methods that some versions lack. */
  public final Hook onAny(String owner, String... methods) {
    return attach(owner, false, methods);
  }

  private Hook attach(String owner, boolean required, String[] methods) {
    if (!SITES.containsKey(owner)) {
      SITES.put(owner, new ArrayList<Site>());
    }
    SITES.get(owner).add(new Site(this, required, methods));
    return this;
  }

  /** A quick test for hot methods. It must call nothing that is hooked. */
  protected boolean wants(Object self, Object first) {
    return true;
  }

  /**
   * Runs at the method's entry with its receiver and first two arguments. Integers and booleans
   * arrive as Integer, other primitives as null. The result, unless null, is handed to exit.
   */
  protected abstract Object enter(Object self, Object first, Object second) throws Exception;

  /** Runs when the method returns or throws, with the reference that it returned or threw. */
  protected void exit(Object entered, Object result, boolean thrown) throws Exception {}

  /** The one thing that a hook can throw at its caller. */
  public static final class Refusal extends Error {
    private static final long serialVersionUID = 1;

    public Refusal() {}
  }

  static final class Site {
    final Hook hook;
    final boolean required;
    private final String[] methods;

    Site(Hook hook, boolean required, String[] methods) {
      this.hook = hook;
      this.required = required;
      this.methods = methods;
    }

    boolean matches(String signature) {
      for (String method : methods) {
        if (signature.startsWith(method)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public String toString() {
      return methods[0];
    }
  }
}
