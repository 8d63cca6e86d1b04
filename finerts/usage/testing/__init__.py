"""From patterns to tests and breaks."""
