"""Which dependency upgrades break a project."""
