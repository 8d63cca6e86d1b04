"""Compiles and launches tests without Maven, where that is shown to be equal."""
