"""From clients' classes to patterns."""
