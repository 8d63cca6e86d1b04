"""Turns clients' use of a library into regression tests."""
