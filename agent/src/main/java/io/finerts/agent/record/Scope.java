package io.finerts.agent.record;

import java.util.BitSet;

/** A stretch of time whose hits are kept together: a test, a group of tests, or shared work. */
public final class Scope {
  public final int id;
  final boolean shared;
  final Scope parent;
  final BitSet hits = new BitSet();
  final long started = System.nanoTime();
  int openChildren;

  Scope(int id, boolean shared, Scope parent) {
    this.id = id;
    this.shared = shared;
    this.parent = parent;
  }
}
