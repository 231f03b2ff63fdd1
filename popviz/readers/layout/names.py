"""What the heading of a column says about it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SAMPLES = _words(
    "accenumb accession accessions acc accesion acesso iid sample samples muestra amostra "
    "echantillon ind indiv individual individuals individuo individu taxa taxon trait isolate "
    "cultivar variety variedad variete line lines entry gid germplasm animal subject strain "
    "specimen plant tree clone dna"
)
_NEUTRAL = _words("id ids name names nombre nom nome label code identifier genotype genotypes")
_LOCI = _words("marker markers snp snps locus loci rs rsid ssr band bands variant probeset primer")
_POPULATIONS = _words("pop pops population populations poblacion populacao popid popname popcode")
CHROMOSOME = _words("chr chrom chromosome lg linkagegroup")
POSITION = _words("pos position bp positionbp posbp physicalposition")
COUNTERS = _words("no nr n num number row index order serial sn sno slno")
CODES = (
    _SAMPLES - {"plant", "tree", "trait"}
    | _NEUTRAL
    | _POPULATIONS
    | _words(
        "fid pat mat sex group grp grupo groupe cluster subpop subpopulation family class type "
        "category status zone utmzone plate well batch block rep plot site barcode zip mlg k "
        "clade race raza breed species origcty sampstat collsrc storage mlsstat colldate acqdate "
        "collnumb donornumb othernumb instcode collcode bredcode donorcode duplsite accename "
        "collmissid puid date fecha popflag flag"
    )
)
"""Words in the headings of columns whose numbers are names, not amounts."""
_LABELS = (
    CODES
    | COUNTERS - {"n"}
    | _words(
        "lat latitude latitud declatitude lon long lng longitude longitud declongitude utm utmx "
        "utmy easting northing alt altitude altitud elev elevation year yr ano annee jahr season "
        "month day days age height weight length width yield size diameter dbh score phenotype "
        "pheno trait ploidy generation country pais pays origin origen origine region state "
        "province district county location locality localidad source gender note notes comment "
        "comments remark remarks missing total count pc treatment collected collection sampled "
        "plant tree"
    )
)
_A_SERIES = 11
"""More numbered columns of one name than a table of labels has: PC1 to PC10 are the most."""
_ABBREVIATION = 3
"""Loci are named with so few letters and a number, and those may spell a label: Lat5, Age2."""
_SOME_NAMES = 200
"""Enough to know what most look like."""
_MARKER_NAME = re.compile(
    r"(rs|ss|snp|ssr|loc|locus|loci|marker|m|rm|mk|mrk|band|aflp|ax|affx|var|variant)[\W_]?\d.*"
    r"|(s|chr|chrom|contig|scaffold)?[\W_]?\d{1,2}[a-d]?[_:]\d{4,}.*|chr\w+[_:.-]\d+.*",
    re.IGNORECASE,
)
_SAMPLE_NAME = re.compile(
    r"(ind|indiv|individual|sample|acc|accession|line|geno|genotype|taxa|plant)[\W_]?\w?\d*"
    r"|pi[\W_]?\d{3,}",
    re.IGNORECASE,
)


def tokens(heading: str) -> list[str]:
    """The words of a heading, in lower case and without accents.

    >>> tokens("CollectionYear (año)")
    ['collection', 'year', 'ano']
    """
    plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", plain)]


def key(heading: str) -> str:
    """A heading without case, spaces or punctuation."""
    return "".join(tokens(heading))


def has_digit(heading: str) -> bool:
    return any(character.isdigit() for character in heading)


def is_label(heading: str) -> bool:
    """Whether a heading names something known about samples, such as "Pop_ID" or "Yield 2019"."""
    words = tokens(heading)
    if not has_digit(heading):
        return "".join(words) in _LABELS or any(w in _LABELS for w in words if len(w) > 1)
    return all(word in _LABELS or word.isdigit() for word in words) and any(
        len(word) > _ABBREVIATION or word in ("pop", "pc") for word in words if not word.isdigit()
    )


def labels_among(headings: Sequence[str]) -> list[bool]:
    """`is_label` for each heading, except that a numbered series (site1, site2, ...) is loci."""
    stems = [re.sub(r"\d+", "0", heading) for heading in headings]
    uses = Counter(stems)
    verdicts = {
        stem: is_label(stem) and not ("0" in stem and count >= min(_A_SERIES, len(headings) / 2))
        for stem, count in uses.items()
    }
    return [verdicts[stem] for stem in stems]


def id_rank(heading: str) -> int:
    """2 for a heading that says sample ("Accession no"), 1 for one like "ID", otherwise 0."""
    words = {part for word in tokens(heading) for part in _without_id(word)}
    if not words or not words <= _SAMPLES | _NEUTRAL | COUNTERS:
        return 0
    return 2 if words & _SAMPLES else 1 if words & _NEUTRAL else 0


def names_loci(heading: str) -> bool:
    """Whether a heading says that its column holds the names of loci."""
    words = {part for word in tokens(heading.replace("SNPs", "SNP")) for part in _without_id(word)}
    return bool(words & _LOCI) and words <= _LOCI | _NEUTRAL


def names_population(heading: str) -> bool:
    words = set(tokens(heading))
    return bool(words & _POPULATIONS) and words <= _POPULATIONS | _NEUTRAL | COUNTERS


def lean_of_names(names: Sequence[str]) -> int:
    """1 if most names look like those of loci, -1 if like those of samples, otherwise 0."""
    some = names[:: max(1, len(names) // _SOME_NAMES)]
    for lean, pattern in ((1, _MARKER_NAME), (-1, _SAMPLE_NAME)):
        if 2 * sum(bool(pattern.fullmatch(name)) for name in some) > len(some):
            return lean
    return 0


def _without_id(word: str) -> list[str]:
    for ending in ("id", "name"):
        if word.removesuffix(ending) in _SAMPLES | _LOCI:
            return [word.removesuffix(ending)]
    return [word]
