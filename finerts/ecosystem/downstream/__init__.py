"""Which clients a change to a library breaks."""
