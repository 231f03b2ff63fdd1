"""The result tables that come with the package, and how findings are set beside a paper's."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

Finding = tuple[str, str, str, bool]
"""What was published, the test it is put to, what was found here, and whether that passes."""


def table_path(paper: str) -> Path:
    """Where the table of "odong" or "videla" is kept."""
    return Path(__file__).with_name("results") / f"{paper}.csv.gz"


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """A row a finding, indexed by what was published."""
    table = pd.DataFrame(findings, columns=["published", "test", "found here", "reproduced"])
    return table.astype({"reproduced": bool}).set_index("published")
