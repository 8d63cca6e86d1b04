package io.finerts.agent.state;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.Set;

/** A field that outlives a test, with a fingerprint of all that can be reached from it. */
final class Root {
  /** Values that one root may cost over a whole run. Past it, the root changes whenever used. */
  private static final long BUDGET = 20_000_000;

  final String key;
  private final ProjectClass owner;
  private final String name;
  private final WeakReference<Object> holder;
  private Field field;
  private long identities;
  private long cost;
  private boolean frozen;
  private boolean unwatchable;

  /** Zero is also the fingerprint of a field that holds its default value. */
  long fingerprint;

  /** Null if not all of them are known. */
  Set<String> projectClasses;

  int changes;

  /** The interval since which a background thread may be working for this root, or -1. */
  int busySince = -1;

  Root(ProjectClass owner, String name) {
    this.key = "field " + owner.name() + '#' + name;
    this.owner = owner;
    this.name = name;
    this.holder = null;
  }

  Root(Field field, Object holder) {
    this.key = "field " + field.getDeclaringClass().getName() + '#' + field.getName();
    this.owner = null;
    this.name = field.getName();
    this.field = field;
    this.holder = new WeakReference<>(holder);
  }

  boolean isWatched() {
    return !unwatchable;
  }

  /** Whether there is budget to spare for a look that no code asked for. */
  boolean isCheap() {
    return cost < BUDGET / 20;
  }

  /** Takes a new fingerprint, and tells whether it differs from the last. */
  boolean hasChanged() {
    if (frozen || owner != null && !owner.isReadable()) {
      return false;
    }
    long before = fingerprint ^ identities;
    remember();
    return unwatchable || (fingerprint ^ identities) != before;
  }

  void remember() {
    Object instance = holder == null ? null : holder.get();
    if (unwatchable || holder != null && instance == null) {
      return;
    }
    try {
      if (field == null) {
        field = Layout.accessible(owner.type().getDeclaredField(name));
      }
      Fingerprint walk = new Fingerprint(field, instance);
      fingerprint = walk.hash;
      identities = walk.identities;
      frozen = walk.isComplete && !walk.canChange;
      cost += walk.cost;
      unwatchable = !walk.isComplete || cost > BUDGET;
      projectClasses = unwatchable ? null : walk.projectClasses;
      if (walk.awaitsResult && busySince < 0) {
        busySince = SharedState.interval();
      }
    } catch (ReflectiveOperationException | LinkageError | RuntimeException unreadable) {
      unwatchable = true;
    }
  }
}
