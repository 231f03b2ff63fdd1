"""Where the files of the real data sets come from, and their download."""

import os
from pathlib import Path

from popviz.errors import InputError

HOST = "https://raw.githubusercontent.com"

_PYBROPS = "rzshrote/pybrops/7fba6dd45786d4f5171b93b0f787f72a93a33a62"
_VARIANTS = "mgrzy/Maize_Genetic_Variants_v5/774e6652e1a902db1ae2eec287d6a551c23d89e2/data"
_TASSEL = "maize-genetics/rTASSEL/e7e876944dd8003c30414c7f6026c8f3a381d482/inst/extdata"
_MAICES = (
    "AliciaMstt/BioinfinvRepro/6a868f6ac1b6d4543ebfef92936c8c41d1cd105e/Unidad3/PracUni3/maices"
)
_ADEGENET = "thibautjombart/adegenet/9f24e97759c13e0edb1c700ca1e406d8dffcb1fd"
_COREHUNTER = "corehunter/corehunter3/6741bda46c2eec2c9f2e4cbf86ebf0d21dd1e03a/corehunter-base"

# Each file's folder on the host, and its SHA-256.
FILES = {
    "cattle/microbov.rda": (
        f"{_ADEGENET}/data",
        "b3e1e000acb7a78e9adec2665f218ba4d5d732f79a7481cfee1134a1e50ead41",
    ),
    "landraces/maicesArtegaetal2015.bed": (
        f"{_MAICES}/data/maices",
        "d8593ed6d4649aa1ae3df2a79c66005a82e5295cd99d53704e4014516842945e",
    ),
    "landraces/maicesArtegaetal2015.bim": (
        f"{_MAICES}/data/maices",
        "57c0334a911cbbed152e9048d7b6cbe5ae2bd94c902b03d0662424952ded9b5d",
    ),
    "landraces/maicesArtegaetal2015.fam": (
        f"{_MAICES}/data/maices",
        "38128bbd01edfac1bb76c785f4965c6a90f554e4ea49758ba7c87cd5c9e08799",
    ),
    "landraces/maizteocintle_SNP50k_meta_extended.txt": (
        f"{_MAICES}/meta",
        "3bb19a11012ebd1907519726fdf1b8b085730b59d6fb77d6027573c6c25b3db2",
    ),
    "maize282/mdp_genotype.hmp.txt": (
        _TASSEL,
        "e9715509e8270b6ada876d2252a337f392fbc31e005b124d858af8c14e79fdeb",
    ),
    "maize282/mdp_metadata.csv": (
        _TASSEL,
        "10d9be0e67d0de9e53f455679df4e19fa37c7cd064ae283ea4910886e3855870",
    ),
    "maize282/mdp_population_structure.txt": (
        _TASSEL,
        "7730515ebdfd6c48e4a8d8552b44f50365432f3026df1dc107e8117fa3ddaee5",
    ),
    "maize282/mdp_traits.txt": (
        _TASSEL,
        "f1da902d01be33d77da213d5394377ed192499c254562344f24e31dff52dbef0",
    ),
    "rice/diploid_genotypic_data.csv": (
        f"{_COREHUNTER}/src/test/resources/diploid_genotypes",
        "dad85dd83957ea4adbe22ba7f1c0e18435a716a466b023939b6b1bdf1150cf2e",
    ),
    "widiv/TableS1.csv": (
        _VARIANTS,
        "532a3bd410669d5104c46071d39aa1e0de92e2a0624a92a4d962ea50f95ab94c",
    ),
    "widiv/all1515.csv": (
        f"{_VARIANTS}/meta",
        "2ae004cc119338f01e02ae698c82944caf2f3776d3c04eec4060ba5181be3eb1",
    ),
    "widiv/widiv_2000SNPs.vcf.gz": (
        f"{_PYBROPS}/examples/standard_usage/population_genetics",
        "0abacc112dc9d885c54a516165571fc2ebe58064fdb5925dc0085919791b0886",
    ),
}


class DownloadError(InputError):
    """A data set could not be had. Where in the code that came out is no help to anyone."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return [str(self)]


def data_folder() -> Path:
    """Where the data sets are kept: in `POPVIZ_DATA` if that is set, or else in the cache."""
    import pooch

    return Path(os.environ.get("POPVIZ_DATA") or pooch.os_cache("popviz")).expanduser()


def absent(data_set: str) -> list[str]:
    """Those of a data set's `FILES` that are not on this machine."""
    own = [name for name in FILES if name.startswith(f"{data_set}/")]
    return [name for name in own if not (data_folder() / name).is_file()]


def fetch(name: str) -> Path:
    """The path of one of `FILES`. If it cannot be had, the error lists all that its set lacks."""
    import pooch

    path = data_folder() / name
    if os.environ.get("POPVIZ_DATA"):
        if path.is_file():
            return path
        remedy = "Either unset POPVIZ_DATA"
    else:
        try:
            checksum = f"sha256:{FILES[name][1]}"
            return Path(pooch.retrieve(_url(name), checksum, path.name, path.parent))
        except (OSError, ValueError) as error:
            cause = "what arrived was not that file" if type(error) is ValueError else "no download"
            remedy = f"Check the network ({cause}) and try again"
    needed = dict.fromkeys([name, *absent(path.parent.name)])
    raise DownloadError(
        f"{remedy} to get the {path.parent.name} data, or save {' and '.join(map(_url, needed))} "
        f"in {path.parent}; popviz.datasets.coconut() needs no network."
    )


def _url(name: str) -> str:
    return f"{HOST}/{FILES[name][0]}/{Path(name).name}"
