"""Plain values: names, facts, footprints, selections. No I/O."""
