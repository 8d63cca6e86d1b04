package io.finerts.agent.record;

import java.util.BitSet;

/**
 * The call at the entry of every project method. It calls nothing and takes no lock, so the JIT
 * inlines it into the tightest loop. After a first hit it only reads, so threads do not contend.
 */
public final class Probes {
  private static final int PAGE_BITS = 7;
  private static final byte BY_TEST = 1;
  private static final byte IN_BACKGROUND = 2;

  /** Room for 64 marks per project class, and never less than a million. */
  static final int CAPACITY = Math.max(1 << 20, Plan.projectClassCount() * 64);

  private static final byte[] HIT = new byte[CAPACITY + (1 << PAGE_BITS)];

  /** For each page of HIT, how many more times it must be looked at. */
  private static final byte[] PAGES = new byte[(CAPACITY >> PAGE_BITS) + 1];

  static Thread testThread = Thread.currentThread();

  private Probes() {}

  public static void hit(int id) {
    if (HIT[id] == 0) {
      first(id);
    }
  }

  private static void first(int id) {
    HIT[id] = Thread.currentThread() == testThread ? BY_TEST : IN_BACKGROUND;
    // Twice, because another thread may see these two stores in the other order.
    PAGES[id >> PAGE_BITS] = 2;
  }

  /** Moves the hits since the last call into these sets. */
  static void collect(int marks, BitSet all, BitSet inBackground) {
    for (int page = 0; page <= marks >> PAGE_BITS; page++) {
      if (PAGES[page] == 0) {
        continue;
      }
      PAGES[page]--;
      for (int id = page << PAGE_BITS; id < page + 1 << PAGE_BITS; id++) {
        if (HIT[id] != 0) {
          all.set(id);
          if (HIT[id] == IN_BACKGROUND) {
            inBackground.set(id);
          }
          HIT[id] = 0;
        }
      }
    }
  }
}
