"""Runs Maven with the extension, and understands what the extension reports."""
