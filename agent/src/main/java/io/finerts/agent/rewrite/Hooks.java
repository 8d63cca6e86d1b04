package io.finerts.agent.rewrite;

import io.finerts.agent.record.Journal;
import java.util.ArrayList;

/** What rewritten methods call. It keeps hooks from observing each other, or breaking a test. */
public final class Hooks {
  private static final ThreadLocal<Hooks> OF_THREAD =
      new ThreadLocal<Hooks>() {
        @Override
        protected Hooks initialValue() {
          return new Hooks();
        }
      };

  private final ArrayList<Object> entered = new ArrayList<>();
  private boolean busy;

  private Hooks() {}

  /** Turns this thread's hooks off or on, and returns the setting to restore. */
  public static boolean mute(boolean muted) {
    Hooks thread = OF_THREAD.get();
    boolean before = thread.busy;
    thread.busy = muted;
    return before;
  }

  public static void enter(Object self, Object first, Object second, int id) {
    Hook hook = Hook.ALL.get(id);
    boolean wanted = hook.wants(self, first);
    if (!wanted && !hook.around) {
      return;
    }
    Hooks thread = OF_THREAD.get();
    Object result = null;
    if (wanted && !thread.busy) {
      thread.busy = true;
      try {
        result = hook.enter(self, first, second);
      } catch (Hook.Refusal refusal) {
        throw refusal;
      } catch (Throwable failure) {
        Journal.fault(hook.getClass().getName(), failure);
      } finally {
        thread.busy = false;
      }
    }
    if (hook.around) {
      thread.entered.add(result);
    }
  }

  public static void exit(Object result, boolean thrown, int id) {
    Hooks thread = OF_THREAD.get();
    int depth = thread.entered.size();
    // Some containers clear a thread's locals, and a full stack can keep enter from finishing.
    Object entered = depth == 0 ? null : thread.entered.remove(depth - 1);
    if (entered == null) {
      return;
    }
    Hook hook = Hook.ALL.get(id);
    thread.busy = true;
    try {
      hook.exit(entered, result, thrown);
    } catch (Throwable failure) {
      Journal.fault(hook.getClass().getName(), failure);
    } finally {
      thread.busy = false;
    }
  }
}
