"""Ways of dividing samples into groups."""
