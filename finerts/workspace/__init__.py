"""The files as they are now: sources, class path, and the present value of each fact."""
