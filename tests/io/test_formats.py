"""The corners of each format's specification, and damaged files."""

import bz2
import gzip
import lzma
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import popviz as pv
from popviz.runtime import memory

VCF = "##fileformat=VCFv4.4\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\n"
RECORD = "1\t5\t.\tA\tG\t.\t.\t.\t"
HAPMAP = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panel QCcode A B\n"
HAPMAP = HAPMAP.replace(" ", "\t")
SNP = "s1\tA/G\t1\t5\t+" + "\tNA" * 6
DART = "*,*,*,*,plate,plate\nAlleleID,SNP,CallRate,RepAvg,A,B\n"
TWO = [["151/153", "88/88"], ["151/151", None]]
BODY = "A 1 151 88\nA 1 153 88\nB 2 151 -9\nB 2 151 -9\n"

READABLE = {
    "vcf, phase first": (VCF + RECORD + "GT:DP\t|0|1:3\t./1\n", [["A/G"], [None]]),
    "vcf, trailing fields dropped": (VCF + RECORD + "GT:DP\t1/1\t.\n\n", [["G/G"], [None]]),
    "vcf, no version line": (VCF.split("\n", 1)[1] + RECORD + "GT\t0\t1", [["A"], ["G"]]),
    "hapmap, -- is missing": (HAPMAP + SNP + "\t--\tR\n", [[None], ["A/G"]]),
    "hapmap, a deletion": (HAPMAP + SNP.replace("A/G", "A/-") + "\t--\tA-\n", [["-/-"], ["-/A"]]),
    "hapmap, half a call": (HAPMAP + SNP + "\tAN\tgg\n", [[None], ["G/G"]]),
    "hapmap as CSV": ((HAPMAP + SNP + "\tAA\tAG\n").replace("\t", ","), [["A/A"], ["A/G"]]),
    "genepop, long lines": ("t\nLa\nLb\nPOP\nA ,151153\n 088088\nB, 151151 000000\n", TWO),
    "genepop, names on a line": ("t, u\nLa Lb\npop x\nA\t,\t151153\t8888\nB,151151 0\n", TWO),
    "genepop, haploid locus": (
        "t\nLa,mt\nPop\nA, 0102 03\nB, 0100 00\n",
        [["1/2", "3"], [None] * 2],
    ),
    "fstat": ("2 2 153 3\nLa\nLb\n1 151153 88088\n2 151151 0\n", TWO),
    "structure, every header row": ("La Lb\n-9 -9\n-1 12.5\n" + BODY, TWO),
    "structure, headed labels": ("Label Pop La Lb\n" + BODY, TWO),
    "structure, no header": (BODY, TWO),
    "structure, a title": ("Coconut SSRs of 2019\n\nLa Lb\n" + BODY, TWO),
    "structure, text labels": ("La Lb\nA north 151 153 88 88\nB south 151 151 -9 -9\n", TWO),
    "structure, a name a column": ("La La Lb Lb\nA 1 151 153 88 88\nB 2 151 151 0 0\n", TWO),
    "structure, 0 an allele": (
        "a1 b1\nA 1 0 2\nA 1 3 2\nB 1 0 -9\nB 1 0 -9\n",
        [["0/3", "2/2"], ["0/0", None]],
    ),
    "structure, 0 an allele beside sizes": (
        "La Lb\nA 1 151 0\nA 1 153 1\nB 1 -9 0\nB 1 -9 0\n",
        [["151/153", "0/1"], [None, "0/0"]],
    ),
    "structure, 0 missing": (
        "a1 b1\nA 1 1 2\nA 1 2 2\nB 1 1 0\nB 1 1 0\n",
        [["1/2", "2/2"], ["1/1", None]],
    ),
    "genalex, coordinates": (
        "2,2,1,2\nT,,,P\nS,Pop,La,,Lb,,,X,Y\nA,P,151,153,88,88,,1.5,2\nB,P,151,151,0,0,,3,4\n",
        TWO,
    ),
    "genalex, no title": (
        "2,2,1,2,,\n,,,,,\nS,Pop,La,,Lb,\nA,P,151,153,88,88\nB,P,151,151,0,0\n",
        TWO,
    ),
    "genalex, bands": ("2,2,1,2\nT,,,P\nS,Pop,a,b\nA,P,0,1\nB,P,-1,0\n", [["0", "1"], [None, "0"]]),
    "genalex, haploid": (
        "2,2,1,2\nT,,,P\nS,Pop,a,b\nA,P,3,1\nB,P,0,2\n",
        [["3", "1"], [None, "2"]],
    ),
    "dart, 2 is the heterozygote": (DART + "1|F|0-5:A>G,5:A>G,1,1,1,2\n", [["G/G"], ["A/G"]]),
    "dart, no stars, no 2": (
        DART.split("\n", 1)[1] + "1|F|0-5:A>G,5:A>G,1,1,1,-\n",
        [["G/G"], [None]],
    ),
    "dart, recoded, as FreqHets shows": (
        "AlleleID,SNP,FreqHets,A,B,C\n1|F|0-5:A>G,5:A>G,0.67,1,1,2\n",
        [["A/G"], ["A/G"], ["G/G"]],
    ),
    "dart, not recoded, as FreqHets shows": (
        "AlleleID,SNP,FreqHets,A,B,C\n1|F|0-5:A>G,5:A>G,0.33,1,1,2\n",
        [["G/G"], ["G/G"], ["A/G"]],
    ),
    "dart, as dartR writes it": (
        "AlleleID,SNP,RepAvg,maf,A,B,C\n*,*,*,*,P,P,Q\n1|F|0-5:A>G,5:A>G,1,0.25,1,2,NA\n",
        [["A/G"], ["G/G"], [None]],
    ),
    "hapmap, annotated": (
        "##SAMPLE=<ID=A,pop=x>\n" * 50 + HAPMAP + SNP + "\tZ\tAG\n",
        [[None], ["A/G"]],
    ),
    "dartag, one row": (
        "MarkerName,AlleleSequenceRef,AlleleSequenceAlt,Variant,CallRate,A,B\n"
        "m,AC,GC,-:A>G,1,1,2\n",
        [["G/G"], ["A/G"]],
    ),
    "dartag, two rows": (
        "*,*,*,*,p,p\nMarkerName,AlleleSequence,Variant,AvgCountRef,A,B\n"
        "m,AC,-,9,1,0\nm,GC,-:A>G,9,1,1\n",
        [["A/G"], ["G/G"]],
    ),
    "dartag, doses without stars": (
        "MarkerID,AvgCountRef,AvgCountSnp,Chrom,ChromPos,A,B\nm,4,3,1,9,1,-\n",
        [["0/1"], [None]],
    ),
    "kasp, sections": (
        "Report\nProject,1\n\nSNPs\nSNPID,AlleleY,AlleleX\nq,-,TA\nr,C,T\n\nData\n"
        "MasterPlate,MasterWell,Call,SNPID,SubjectID\nM,A1,-:TA,q,A\n"
        "M,A2,-:-,q,B\nM,A3,NTC,q,\n"
        "M,A4,Unused,q,\nM,A1,Bad,r,A\nM,A2,T:C,r,B\n\nNotes\nsigned,today\n",
        [["-/TA", None], ["-/-", "C/T"]],
    ),
    "kasp, grid": (
        "KBiosciences grid report\nProject number,1\n\nDNA \\ Assay,q,r\n"
        "A,-:TA,Dupe\nw,NTC,NTC\nB,-:-,T:C\n",
        [["-/TA", None], ["-/-", "C/T"]],
    ),
    "kasp, samples in columns": (
        "SNPID,NTC,A,B\nq,?,-:TA,-:-\nr,NTC,Uncallable,T:C\n",
        [["-/TA", None], ["-/-", "C/T"]],
    ),
    "kasp, a dash beside two alleles is no deletion": (
        "Sample,q,r\nA,A:G,C:C\nB,-:-,T:C\n",
        [["A/G", "C/C"], [None, "C/T"]],
    ),
    "fluidigm, detailed": (
        "Chip Run Info,run.bml,1\nExport Type,Detailed Table Results\n\n"
        "ID,Assay,Allele X,Allele Y,Name,Type,Auto,Confidence,Final,Converted,Allele X,Allele Y\n"
        "S01-A01,q,A,G,A,Unknown,XX,99,XY,A:G,0.5,0.5\n"
        "S02-A01,q,A,G,B,Unknown,XX,9,Invalid,Invalid,0,0\n"
        "S03-A01,q,A,G,w,NTC,XX,9,XX,A:A,0,0\n",
        [["A/G"], [None]],
    ),
    "fluidigm, call map without bases": (
        "Chip Run Info,x\n\nSNP Calls\n,,01,02\n,,q,r\n"
        "1,101,XX,XY\n2,NTC,NTC,XX\n3,102,YY,Invalid\n",
        [["X/X", "X/Y"], ["Y/Y", None]],
    ),
    "axiom, numbers": (
        "#%affymetrix-algorithm-param=a, b c\n" * 60
        + "probeset_id\ta.CEL\tb.CEL\nAX-1\t0\t-1\nAX-2\t1\t2\n",
        [["A/A", "A/B"], [None, "B/B"]],
    ),
    "axiom, suffixes": (
        "probeset_id\tChr_id\ta.CEL_call_code\ta.CEL_confidence\tb.CEL_call_code\tb.CEL_confidence"
        "\tn_AA\n"
        "AX-1\t1\tAB\t0.01\tOTV\t0.3\t0\nAX-2\t2\tAA\t0.002\tBB\t0.02\t1\n",
        [["A/B", "A/A"], [None, "B/B"]],
    ),
    "axiom, annotations first": (
        "Allele_A,Allele_B,probeset_id,a,b\nA,G,AX-1,AB,bb\nC,T,AX-2,AA,NoCall\n",
        [["A/B", "A/A"], ["B/B", None]],
    ),
    "axiom, bases and indels": (
        "probeset_id\ta\tb\tStart\nAX-1\tA/G\t---\t1\nAX-2\t-/-\t-/TA\t2\n",
        [["A/G", "-/-"], [None, "-/TA"]],
    ),
    "genemapper, flags, controls, off-bin peaks and a rerun": (
        "Sample File\tSample Name\tMarker\tAllele 1\tAllele 2\tAE\n"
        "a\tA\tLa\t151\t153\tTRUE\na\tA\tLb\t\t\tTRUE\nl\tLadder\tLa\t99\t101\tTRUE\n"
        "b\tB\tLa\t151\t151\tTRUE\nb\tB\tLb\t88\t?\tTRUE\na2\tA\tLb\t88\t88\tTRUE\n",
        TWO,
    ),
    "fstat, NA": ("2 2 153 3\nLa\nLb\n1 151153 88088\n2 151151 NA\n", TWO),
    "dart, two rows": (
        DART + "1|F|0--5:A>G,,1,1,1,0\n1|F|0-5:A>G,5:A>G,1,1,1,0\n",
        [["A/G"], [None]],
    ),
}

REFUSED = {
    "vcf, ragged": (VCF + RECORD + "GT\t0/0\t0/1\n" + RECORD + "GT\t0/0\n", "line 4: .* 10 tab"),
    "vcf, cut in a call": (VCF + RECORD + "GT\t0/0\t0", "line 3: .* cut short"),
    "vcf, unlisted allele": (
        VCF + RECORD + "GT\t0/0\t0/2\n",
        "line 3: .*'0/2' of B names an allele",
    ),
    "vcf, a date": (VCF + RECORD + "GT\t0/0\t01-Jan\n", "line 3: .* date"),
    "vcf, no GT": (VCF + RECORD + "DS\t0.1\t1\n", "no record has genotype calls"),
    "vcf, GT late": (VCF + RECORD + "DP:GT\t3:0/0\t4:0/1\n", "line 3: FORMAT is 'DP:GT'"),
    "vcf, position": (
        VCF + RECORD.replace("5", "x") + "GT\t0/0\t0/1\n",
        "line 3: the position 'x'",
    ),
    "vcf, no records": (VCF, "no loci"),
    "vcf, no samples": (VCF.replace("\tFORMAT\tA\tB", ""), "line 2: .* no samples"),
    "vcf, no header": ("##fileformat=VCFv4.2\n" + RECORD + "GT\t0/0\n", "no #CHROM line"),
    "hapmap, numbers": (HAPMAP + SNP + "\t2\t1\n", "line 2: .*format='dosage'"),
    "hapmap, ragged": (HAPMAP + SNP + "\tAA\n", "line 2: this row has 12 cells where 13"),
    "genepop, a call short": ("t\nLa\nLb\nPop\nA, 0101 0102\nB, 0101\n", "line 6: .* 1 calls"),
    "genepop, no title": ("La\nLb\nPop\nA, 0101 0102\n", "line 1 is the title"),
    "genepop, zeros lost": ("t\nLa\nPop\nA, 1011\nB, 102\nC, 1111\n", "line 5: '102' at La"),
    "genepop, no comma": ("t\nLa\nPop\nA, 0101\nB 0101\n", "line 5: a comma"),
    "fstat, cut": ("2 2 9 1\nLa\nLb\n1 11 12\n1 11 12\n", "line 5: .* announces 2"),
    "fstat, wide call": ("1 2 9 1\nLa\nLb\n1 11 123\n", "line 4: '123' at Lb"),
    "structure, a row short": ("La Lb\n" + BODY + "C 2 151 88\n", "line 6: sample C has 1 row"),
    "structure, ragged": ("La Lb\n" + BODY.replace("153 ", ""), "line 3: this row has 3 cells"),
    "structure, spaces in names": (
        "Locus 1 Locus 2 Locus 3\nA 1 151 153 88 88 9 9\nB 1 151 151 88 92 9 7\n",
        "repeats the name 'Locus'",
    ),
    "structure, header too long": ("La Lb Lc Ld Le\n" + BODY, "5 loci do not fit"),
    "genalex, samples": (
        "1,3,1,3\nT,,,P\nS,Pop,La,\nA,P,1,2\nB,P,1,1\n",
        "line 1: .* 3 samples, but 2",
    ),
    "genalex, few loci": ("1,1,1,1\nT,,,P\nS,Pop,La,,Lb,\nA,P,1,2,3,4\n", "line 1: .* 1 loci"),
    "genalex, many loci": ("3,1,1,1\nT,,,P\nS,Pop,La,,Lb,\nA,P,1,2,3,4\n", "line 1: .* 3 loci"),
    "dart, read counts": (
        DART + "1|F|0-5:A>G,5:A>G,1,1,14,2\n",
        "line 3: '14' at A .* read counts",
    ),
    "dart, a row lost": (DART + "1|F|0--5:A>G,,1,1,1,0\n", "line 3: in a two-row report"),
    "genetix": ("2 loci\n1 pops\nLa\n2 151 153\nLb\n1 088\nP\n1\nA 151153 088088\n", "GENETIX"),
    "pgen": (b"\x6c\x1b\x10\x02\0\0\0", "pgen.* --make-bed"),
    "eigenstrat, packed": (b"GENO       4       3 a1 b2" + bytes(40), "EIGENSTRAT"),
    "axiom, signals": ("probeset_id\ta.CEL\nAX-1-A\t812.5\nAX-1-B\t97.1\n", "not the signals"),
    "axiom, totals": ("probeset_id,a,b\nAX-1,AB,AA\nAX-2,BB,AA\nTotal,2,2\n", "line 4: '2' at a"),
    "two exports": (READABLE["kasp, sections"][0] * 2, "a second export"),
    "empty": ("", "empty"),
    "blank": (" \n,,\n", "no data"),
    "header only": ("id,La,Lb\n", "no column holds genotypes"),
    "open quotation": ('id,La\nA,1/2\n"B,1/1\nC,1/2\nD,2/2\nE,1/2\n', "line 3: a quotation mark"),
    "web page": ("<!DOCTYPE html><html>", "a web page"),
    "pointer": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "binary": (bytes(range(256)) * 9, "not plain text"),
    "gzip cut": (
        gzip.compress((VCF + (RECORD + "GT\t0/0\t0/1\n") * 999).encode())[:-20],
        "cut short",
    ),
}


@pytest.mark.parametrize("case", READABLE)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_recognised_by_content(save, calls_of, case, ending, encoding):
    text, calls = READABLE[case]
    assert (
        calls_of(pv.read(save(text.replace("\n", ending), "markers", encoding=encoding))) == calls
    )


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_file_line_and_remedy(save, case):
    content, message = REFUSED[case]
    name = "markers.str" if case.startswith("structure") else "markers.txt"
    with pytest.raises(pv.InputError, match=f"^{name}.*{message}"):
        pv.read(save(content, name))


@pytest.mark.parametrize("case", READABLE)
def test_any_cut_or_slip_is_read_or_refused_but_never_crashes(save, case):
    text, rng = READABLE[case][0], np.random.default_rng(0)
    damaged = [text[:cut] for cut in range(0, len(text), max(3, len(text) // 30))]
    for place in rng.integers(0, len(text), 25):
        damaged.append(text[:place] + rng.choice(list('\n\t ,"x0/')) + text[place + 1 :])
    refused = 0
    for content in damaged:
        try:
            assert len(pv.read(save(content, "markers"))) > 0
        except pv.InputError as error:
            refused += str(error).startswith("markers")
    assert refused


@pytest.mark.parametrize(
    "compress",
    [gzip.compress, lzma.compress, *(partial(bz2.compress, compresslevel=n) for n in range(1, 10))],
)
def test_compressed_text(save, calls_of, compress):
    assert calls_of(pv.read(save(compress(b"id,La,Lb\nA,151/153,88/88\nB,151/151,0\n")))) == TWO


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.vcf", VCF.replace("\tB", "\tA") + RECORD + "GT\t0/0\t0/1\n"),
        ("m.txt", HAPMAP.replace("\tB", "\tA") + SNP + "\tAA\tAG\n"),
        ("m.gen", "t\nLa\nPop\nA, 0101\nB, 0101\nA, 0102\n"),
        ("m.str", "La Lb\n" + BODY + "A 1 151 88\n" * 2),
    ],
)
def test_replicates_are_numbered(save, said, name, text):
    collection = pv.read(save(text, name))
    assert (collection.ids[0], collection.ids[-1]) == ("A", "A_2")
    assert said(collection, "repeated ids").startswith("A on ")


def test_structure_rows_with_different_ids_stop(save, calls_of):
    path = save("La Lb\nA_1 151 88\nA_2 153 88\nB_1 151 -9\nB_2 151 -9\n", "markers.str")
    with pytest.raises(pv.InputError, match="rows_per_sample=2 or rows_per_sample=1"):
        pv.read(path)
    assert calls_of(pv.read(path, rows_per_sample=2)) == TWO


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize("n_labels", [1, 2, 3])
@pytest.mark.parametrize("snps", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_headerless_structure_is_right_or_stops(save, calls_of, rows, n_labels, snps, seed):
    rng = np.random.default_rng(seed)
    if snps:
        calls = 1 + (rng.random((60, 20, 2)) < rng.uniform(0.1, 0.9, (20, 1)))
    else:
        calls = rng.integers(100, 300, (20, 1)) + 2 * rng.integers(0, 6, (60, 20, 2))
    calls[rng.random((60, 20)) < 0.02] = -9
    lines = [
        [f"i{n}", 1 + n // 30, 1][:n_labels] + list(row)
        for n, sample in enumerate(calls)
        for row in (sample.T if rows == 2 else [sample.ravel()])
    ]
    path = save(lines, "markers.str", " ")
    try:
        collection = pv.read(path)
    except pv.InputError:
        assert snps
        collection = pv.read(path, label_columns=n_labels, ploidy=2)
    truth = [["/".join(sorted(map(str, c))) if c[0] > 0 else None for c in row] for row in calls]
    assert calls_of(collection) == truth


def test_plink_text_and_families(save, calls_of):
    save("1 s1 0 5\n2 s2 0 9\n", "set.map")
    path = save("# note\nN 1 0 0 0 -9 A G C C\nS 1 0 0 0 -9 0 0 T C\n", "set.ped")
    collection = pv.read(path)
    assert calls_of(collection) == [["A/G", "C/C"], [None, "C/T"]]
    assert collection.passport["population"].to_dict() == {"N_1": "N", "S_1": "S"}
    assert calls_of(pv.read(save("N a 0 0 0 -9 AG 00\n", "set.ped"))) == [["A/G", None]]
    with pytest.raises(pv.InputError, match=r"set.ped, line 1: .* 2 SNPs in set.map"):
        pv.read(save("N a 0 0 0 -9 A G C\n", "set.ped"))


def test_damaged_bed_filesets(save, tmp_path):
    bed = save(b"\x6c\x1b\x01\x0b\x0e", "set.bed")
    with pytest.raises(pv.InputError, match=r"needs set.bim beside it"):
        pv.read(bed)
    save("1 s1 0 5 A G\n1 s2 0 9 C T\n", "set.bim")
    save("0 a 0 0 0 -9\n0 b 0 0 0 -9\n", "set.fam")
    assert pv.read(tmp_path / "set").genotypes.calls().sum(axis=2).tolist() == [[2, 1], [1, 2]]
    for body, message in (
        (b"\x6c\x1b\x01\x0b", "take 5 bytes, but it has 4"),
        (b"\x6c\x1b\0ab", "make-bed"),
    ):
        with pytest.raises(pv.InputError, match=message):
            pv.read(save(body, "set.bed"))


MATRIX = np.array([[0, 0.25, 0.5], [0.25, 0, 1], [0.5, 1, 0]])


@pytest.mark.parametrize(
    "text",
    [
        ",007,B-1,C\n007,0,0.25,0.5\nB-1,0.25,0,1\nC,0.5,1,0\n",
        "id;007;B-1;C\n007;0;0,25;0,5\nB-1;0,25;0;1\nC;0,5;1;0\n",
        "X007 B.1 C\n007 0 0.25 0.5\nB-1 0.25 0 1\nC 0.5 1 0\n",
        "Title\n,C,007,B-1\n007,0.5,0,0.25\nB-1,1,0.25,0\nC,0,0.5,1\n",
        ",007,B-1,C\n007,,0.25,0.5\nB-1,,,1\nC,,,\n",
        "3\n007\nB-1 0.25\nC 0.5 1\n",
        "  3\n007 0 0.25 0.5\nB-1 0.25 0 1\nC 0.5 1 0\n",
    ],
)
def test_distance_matrices(save, text):
    collection = pv.read(save(text), passport=pd.DataFrame({"id": ["C"], "country": ["PER"]}))
    assert (collection.kind, list(collection.ids)) == ("distances", ["007", "B-1", "C"])
    np.testing.assert_array_equal(np.asarray(pv.distance(collection)), MATRIX)
    assert collection.passport["region"]["C"] == "South America"


def test_distance_frames_and_faults(save):
    frame = pd.DataFrame(MATRIX, list("ABC"), list("ABC"))
    np.testing.assert_array_equal(np.asarray(pv.distance(pv.read(frame))), MATRIX)
    np.testing.assert_array_equal(
        np.asarray(pv.distance(pv.read(MATRIX, format="distances"))), MATRIX
    )
    with pytest.raises(pv.InputError, match=r"markers.csv.* similarity matrix"):
        pv.read(save((1 - frame).to_csv()))
    with pytest.raises(pv.InputError, match="line 2: the distance to C is empty"):
        pv.read(save(frame.to_csv().replace("0.25,0.5", "0.25,")))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"format": "fasta"}, "Choose from: 'table'"),
        ({"ploidy": 0}, "from 1 to 24"),
        ({"samples_in": "row"}, "'rows', 'columns'"),
        ({"encoding": "klingon"}, "unknown"),
        ({"id_column": "x"}, "read as VCF, for which id_column= has no meaning"),
        ({"passport_sheet": "x"}, "without a passport"),
        ({"passport": 3}, "a path or a DataFrame"),
        ({"format": "genepop"}, "no line says Pop"),
    ],
)
def test_wrong_keywords(save, keywords, message):
    with pytest.raises(pv.InputError, match=message):
        pv.read(save(VCF + RECORD + "GT\t0/0\t0/1\n"), **keywords)


def test_wrong_sources(tmp_path):
    for source, message in (
        (tmp_path, "is a folder"),
        (tmp_path / "x", "no file"),
        ({}, "takes a path"),
    ):
        with pytest.raises(pv.InputError, match=message):
            pv.read(source)


def test_bcf_without_htslib_names_the_way_round(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "cyvcf2", None)
    with pytest.raises(pv.InputError, match="bcftools view"):
        pv.read(save(b"BCF\x02\x02"))


def test_a_file_too_large_for_memory_is_refused(save, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    with pytest.raises(pv.InputError, match=r"Reading markers.csv needs about .* only 0.1 GB"):
        pv.read(save(gzip.compress(b"0," * 2**25, 1)))


def test_the_report_names_each_keyword(save):
    report = pv.read(save("id;pop;La;;Lb;\nA;x;151;153;88;88\nB;y;151;151;0;0\n")).report
    assert {(row.keyword, row.value) for row in report.decisions} >= {
        ("format", "table of alleles"),
        ("", "2 samples x 2 SSRs"),
        ("separator", "semicolon"),
        ("columns_per_locus", "2"),
        ("ploidy", "diploid"),
        ("missing", "0"),
        ("id_column", "id"),
        ("label_columns", "pop"),
    }
