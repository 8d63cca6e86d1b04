"""What runs leave behind: the agent's journals, and the store in `.mrts/`."""
