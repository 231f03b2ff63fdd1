"""Countries, however they are written."""

from popviz.readers.passport.countries import countries

__all__ = ["countries"]
