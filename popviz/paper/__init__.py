"""The tables, figures and methods of a paper on diversity and structure."""

from popviz.paper.sites import site_map
from popviz.paper.write import write_paper

__all__ = ["site_map", "write_paper"]
