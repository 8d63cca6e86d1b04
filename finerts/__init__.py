"""Run only the JVM tests that a change can affect."""
