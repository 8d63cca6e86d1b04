"""Across projects: libraries, their clients, and upgrades."""
