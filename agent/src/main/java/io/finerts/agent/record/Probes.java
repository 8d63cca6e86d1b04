package io.finerts.agent.record;

/** The call at the entry of every project method. After the first hit it is one array read. */
public final class Probes {
  /** Room for 64 marks per project class, and never less than a million. */
  static final boolean[] HIT = new boolean[Math.max(1 << 20, Plan.projectClassCount() * 64)];

  private Probes() {}

  public static void hit(int id) {
    if (!HIT[id]) {
      Recorder.firstHit(id);
    }
  }
}
