"""Sample ids as association programs need them: unchanged, or refused."""

import os
import re
from collections import Counter
from pathlib import Path

from popviz.errors import InputError, name_some
from popviz.readers.source import Source

_CANNOT_HOLD = {
    "tassel": (r"\A\Z|\s|\A[#<]", "TASSEL", "hold white space or start with # or <"),
    "plink": (r"\A\Z|\s|\A#|\A0\Z", "PLINK", "hold white space, start with # or be 0"),
    "gapit": (r'\A(NA)?\Z|["\\\x00-\x1f]', "GAPIT", 'hold ", \\, tabs or line ends, or be NA'),
}
_R_NUMBER = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)([de][-+]?\d*)?|0x[\da-f]+)\s*", re.IGNORECASE)


def check_names(names: list[str], program: str, what: str) -> None:
    """Raise an `InputError` for names that `program` would split, skip or rewrite."""
    pattern, title, rule = _CANNOT_HOLD[program]
    unfit = [name for name in names if re.search(pattern, name)]
    if program == "gapit" and not unfit and all(map(_R_NUMBER.fullmatch, names)):
        unfit = [name for name in names if not re.fullmatch(r"0|[1-9]\d{0,8}", name)]
        rule = "all look like numbers, which R rewrites"
    if unfit:
        raise InputError(
            f"In files for {title}, {what} cannot {rule}: "
            f"{name_some([repr(name) for name in unfit])}. Rename them, here and in the files "
            "that go with this one, for example with table.rename(...)."
        )


def r_names(names: list[str]) -> list[str]:
    """Quote the names that R's `read.table` would cut short."""
    return [f'"{name}"' if re.search(r"[\s#']", name) else name for name in names]


def plink_ids(ids: list[str], fam: str | os.PathLike[str] | None) -> list[str]:
    """Each sample's family id and own id, parted by a tab, as the .fam file has them."""
    if fam is None:
        raise InputError(
            "PLINK passes over samples whose family id differs from that in the genotypes. Give "
            'fam="genotypes.fam" to take the ids from there, or fam="double-id" if each '
            "sample's family id is its own id."
        )
    if fam == "double-id":
        return [f"{one}\t{one}" for one in ids]
    path = Path(fam)
    source = Source.at(path.with_suffix(".fam") if path.suffix in (".bed", ".bim") else path)
    pairs = []
    for number, line in enumerate(source.text.splitlines(), 1):
        fields = line.split()
        if 0 < len(fields) < 6:
            raise source.error(f"a .fam file has 6 columns, but this has {len(fields)}.", number)
        pairs += [fields[:2]] if fields else []
    # Where ids repeat across families, `popviz.read` names samples family_id.
    repeat = len({one for _, one in pairs}) < len(pairs)
    keys = [f"{family}_{one}" if repeat else one for family, one in pairs]
    times = Counter(keys)
    if unmatched := [one for one in ids if times[one] != 1]:
        raise source.error(
            f"no single line is for the sample {name_some(unmatched)}. "
            "Give the .fam file of these genotypes."
        )
    found = dict(zip(keys, pairs, strict=True))
    return ["\t".join(found[one]) for one in ids]
