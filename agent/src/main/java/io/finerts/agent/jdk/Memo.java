package io.finerts.agent.jdk;

import io.finerts.agent.record.Recorder;
import io.finerts.agent.record.Scope;
import io.finerts.agent.rewrite.Hook;

/** A method that does its work once per key. Every caller with that key inherits all of it. */
public abstract class Memo extends Hook {
  private final String kind;

  protected Memo(String kind) {
    super(true);
    this.kind = kind;
  }

  /** The key of this call, or null to ignore it. */
  protected abstract String key(Object self, Object first) throws Exception;

  @Override
  protected final Object enter(Object self, Object first, Object second) throws Exception {
    String key = key(self, first);
    return key == null ? null : Recorder.openShared(kind + ' ' + key);
  }

  @Override
  protected final void exit(Object scope, Object result, boolean thrown) {
    Recorder.close((Scope) scope);
  }
}
