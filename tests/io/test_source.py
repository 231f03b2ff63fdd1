"""From bytes to text: encodings, archives and limits."""

import gzip
import zipfile
from pathlib import Path

import pytest

import popviz as pv
from popviz.readers import records, source

FAULTS = Path(__file__).parent / "faults"
TABLE = "id,La,Lb\nA,151/153,88/88\nB,151/151,88/92\n"
VCF = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\n"


@pytest.mark.parametrize("rows_before", [0, 2000])
@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łódź"], "cp1250"),
        (["Plzeň", "České Budějovice"], "cp1250"),
        (["Córdoba", "Logroño"], "cp1252"),
        (["Mourvèdre"], "cp1252"),
        (["Müller-Thurgau"], "cp1252"),
        (["Москва"], "cp1251"),
        (["Łódź", "é"], "utf-8"),
        (["Łódź"], "utf-16"),
    ],
)
def test_names_among_genotypes_keep_their_accents(save, names, encoding, rows_before):
    ids = [*(f"s{n}" for n in range(rows_before)), *names, "A", "B"]
    rows = [["id", "La", "Lb"], *([one, "151/153", "88/88"] for one in ids)]
    assert list(pv.read(save(rows, encoding=encoding)).ids) == ids


def test_a_given_encoding_is_obeyed(save):
    path = save(TABLE.replace("A", "Łódź"), encoding="cp1250")
    assert pv.read(path, encoding="cp1251").ids[0] == "Łódź".encode("cp1250").decode("cp1251")
    with pytest.raises(pv.InputError, match="not plain text in the encoding utf-8"):
        pv.read(path, encoding="utf-8")
    with pytest.raises(pv.InputError, match="unknown"):
        pv.read(path, encoding="base64")
    assert pv.read(save(b"\xfe\xff" + TABLE.encode("utf-16-be"))).ids[0] == "A"
    record = "1\t5\tŻ\tA\tG\t.\t.\t.\tGT\t0/1\n"
    assert pv.read(save(VCF + record, encoding="cp1250"), encoding="cp1250").loci[0] == "Ż"


def test_accents_in_a_vcf_have_one_form(save):
    text = VCF.replace("\tA\n", "\tPe\u0301ru\n") + "1\t5\t.\tA\tG\t.\t.\t.\tGT\t0/1\n"
    assert pv.read(save(text)).ids[0] == "P\u00e9ru"


@pytest.fixture
def pack(tmp_path):
    def pack(files):
        with zipfile.ZipFile(tmp_path / "lab.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return tmp_path / "lab.zip"

    return pack


def test_the_only_data_in_an_archive_is_read(pack):
    extras = {"run/": "", "__MACOSX/run/._m.csv": "x", "README.txt": "x", "report.pdf": "x"}
    for content in (TABLE, gzip.compress(TABLE.encode())):
        assert list(pv.read(pack({**extras, "run/m.csv": content})).ids) == ["A", "B"]
    fileset = {f"run/{one.name}": one.read_bytes() for one in FAULTS.glob("plink_fam_extra*")}
    assert list(pv.read(pack(fileset)).loci) == ["s1", "s2", "s3"]
    book = FAULTS / "excel_hidden_sheet.xlsx"
    assert pv.read(pack({"m.xlsx": book.read_bytes()})).ids.equals(pv.read(book).ids)


def test_one_of_several_is_named_in_the_path(pack):
    path = pack({"m.csv": TABLE, "p.csv": "id,site\nA,x\nB,y\n"})
    for unclear in (path, path / "absent.csv"):
        with pytest.raises(pv.InputError, match=r"m.csv, p.csv.* 'lab.zip/m.csv'"):
            pv.read(unclear)
    collection = pv.read(path / "m.csv", path / "p.csv")
    assert list(collection.passport["site"]) == ["x", "y"]
    with pytest.raises(pv.InputError, match=r"lab\.zip"):
        pv.io.write(collection, path, format="genalex")


def test_a_damaged_archive_is_refused_or_reads_the_same(pack, calls_of):
    data, right = (path := pack({"m.csv": TABLE})).read_bytes(), calls_of(pv.read(path))
    for place in range(4, len(data)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
        try:
            assert calls_of(pv.read(path)) == right
        except pv.InputError as error:
            assert "lab.zip" in str(error)


@pytest.mark.parametrize(
    ("top", "filler", "message"),
    [
        ("", "A", "a line is longer"),
        ("", "\0", "a line is longer"),
        ("##fileformat=VCFv4.2\n", "A", "a line is longer"),
        (VCF, "0/1\t", "a line is longer"),
        (VCF, "\n", "only empty lines"),
        ("##fileformat=VCFv4.2\n", "##\n", "no #CHROM line"),
        ("id,La\n", "A,1/2\n", "limit of 4 GB|GB of memory"),
    ],
)
def test_gigabytes_in_a_small_gzip_are_refused_early(save, monkeypatch, top, filler, message):
    monkeypatch.setattr(source, "LONGEST_LINE", 2**22)
    monkeypatch.setattr(records, "_MOST_HEADER_LINES", 1000)
    piece = gzip.compress(filler.encode() * (2**23 // len(filler)))
    with pytest.raises(pv.InputError, match=message):
        pv.read(save(gzip.compress(top.encode()) + piece * 1000))
