"""Population genetics of given groups."""
