"""Every decision about what a test relies on and whether it runs. No I/O."""
