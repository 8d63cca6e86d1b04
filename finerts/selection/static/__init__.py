"""Selection from the code alone, and the published techniques."""
