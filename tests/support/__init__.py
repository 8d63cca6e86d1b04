"""Helpers for tests that build real projects."""
