"""Distances, groups, ancestry, ordination and population genetics."""
