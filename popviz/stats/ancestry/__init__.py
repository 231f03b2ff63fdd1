"""Ancestry models: each sample as a mixture of K ancestral groups."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
