package io.finerts.agent.record;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Charges hits to scopes. Whenever a scope opens or closes, the hits since the last such moment go
 * to every open scope that has no open child, whichever thread made them. With no scope open they
 * go to the JVM's own scope, number 0, which every test inherits.
 *
 * <p>Any thread may need this class's lock at any time, so nothing here calls other code.
 */
public final class Recorder {
  private static final Scope JVM = new Scope(0, false, null);
  private static final List<Scope> OPEN = new ArrayList<>();
  private static final BitSet SINCE_CUT = new BitSet();
  private static final BitSet SINCE_BOUNDARY = new BitSet();
  private static final BitSet IN_BACKGROUND = new BitSet();
  private static int scopes;
  private static volatile int openTests;

  private Recorder() {}

  private static Mark announce(Mark mark) {
    if (!mark.announced) {
      mark.announced = true;
      Journal.write("mark", mark.id, mark.kind, mark.name, mark.by, mark.seen);
    }
    return mark;
  }

  /** Charges a mark to every test of this JVM. */
  public static synchronized void chargeToAll(Mark mark) {
    JVM.hits.set(announce(mark).id);
  }

  /** Opens a test or a group of tests. */
  public static synchronized Scope open(String kind, String name, String root, Scope parent) {
    Probes.testThread = Thread.currentThread();
    openTests++;
    return start(kind, name, root, parent);
  }

  /** Opens work that is done once and reused, and charges the running tests with a link to it. */
  public static synchronized Scope openShared(String key) {
    if (!OPEN.isEmpty()) {
      link(key);
    }
    return start("shared", key, "", null);
  }

  public static void link(String key) {
    Mark.of("shared", key, "").hit();
  }

  private static Scope start(String kind, String name, String root, Scope parent) {
    cut();
    Scope scope = new Scope(++scopes, kind.equals("shared"), parent);
    if (parent != null) {
      parent.openChildren++;
    }
    OPEN.add(scope);
    Journal.write("open", scope.id, kind, name, root, parent == null ? 0 : parent.id);
    return scope;
  }

  public static synchronized void close(Scope scope) {
    cut();
    if (!OPEN.remove(scope)) {
      return;
    }
    if (scope.parent != null) {
      scope.parent.openChildren--;
    }
    openTests -= scope.shared ? 0 : 1;
    Journal.write("close", scope.id, scope.hits, (System.nanoTime() - scope.started) / 1000);
  }

  /** Whether any test or group of tests has started and not ended. */
  public static boolean isTesting() {
    return openTests > 0;
  }

  /** The tests and groups that hits are being charged to. */
  public static synchronized BitSet running() {
    BitSet ids = new BitSet();
    for (Scope scope : OPEN) {
      if (!scope.shared && scope.openChildren == 0) {
        ids.set(scope.id);
      }
    }
    return ids;
  }

  /** The marks hit since the last call. */
  public static synchronized BitSet takeRecentHits() {
    cut();
    return take(SINCE_BOUNDARY);
  }

  /** The methods that ran since the last call on other threads than the latest test's. */
  public static synchronized BitSet takeBackgroundHits() {
    return take(IN_BACKGROUND);
  }

  public static synchronized void finish() {
    cut();
    Journal.write("close", JVM.id, JVM.hits, 0);
    Journal.end();
  }

  private static BitSet take(BitSet hits) {
    BitSet taken = (BitSet) hits.clone();
    hits.clear();
    return taken;
  }

  private static void cut() {
    Probes.collect(Mark.count(), SINCE_CUT, IN_BACKGROUND);
    for (int id = SINCE_CUT.nextSetBit(0); id >= 0; id = SINCE_CUT.nextSetBit(id + 1)) {
      if (announce(Mark.withId(id)).statics == null) {
        IN_BACKGROUND.clear(id);
      }
    }
    for (Scope scope : OPEN) {
      if (scope.openChildren == 0) {
        scope.hits.or(SINCE_CUT);
      }
    }
    if (OPEN.isEmpty()) {
      JVM.hits.or(SINCE_CUT);
    }
    SINCE_BOUNDARY.or(SINCE_CUT);
    SINCE_CUT.clear();
  }
}
