"""Builds and tests through Gradle."""
