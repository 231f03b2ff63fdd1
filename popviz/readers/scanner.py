"""The compiled scanner that packs the plain lines of large VCF and HapMap files."""

import numpy as np
from numpy.typing import NDArray

from popviz.readers.cells import IUPAC
from popviz.runtime.jit import kernel

_TAB, _LINE_FEED, _RETURN, _COLON, _COMMA, _DASH, _DOT = b"\t\n\r:,-."
_SLASH, _BAR, _ZERO, _ONE, _G, _N, _T = b"/|01GNT"

# A call's two characters each add 0 or 1 copies, _GAP if missing or _NEW if not yet known.
_GAP, _NEW = 3, 8
_CODE_OF_SUM = np.array([0, 2, 3, 1, 1, 1, 1, 1], np.uint8)

_IS_BASE = np.isin(np.arange(256), list(b"ACGT"))
_PAIR_OF_LETTER = np.zeros((256, 2), np.uint8)
for _letter, _pair in ({one: 2 * one for one in "ACGTN-."} | IUPAC).items():
    _PAIR_OF_LETTER[ord(_letter)] = list(_pair.encode())


@kernel
def scan(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    n_fixed: int,
    n_samples: int,
    is_vcf: bool,
    middles: NDArray[np.int64],
    packed: NDArray[np.uint8],
    letters: NDArray[np.uint8],
) -> None:
    """For each plain line, fill `packed` and `letters`, and move `middles` to its first call.

    The line i is `data[starts[i]:starts[i + 1]]`, and ends in a line feed.
    """
    copies = np.empty(256, np.uint8)
    codes = np.empty(4 * packed.shape[1], np.uint8)
    for place in range(len(codes)):
        codes[place] = 1
    for place in range(256):
        copies[place] = _NEW
    copies[_DOT if is_vcf else _N] = copies[_DOT if is_vcf else _DASH] = _GAP
    one, two = np.uint64(1), np.uint64(2)
    reach = two if is_vcf else one
    for line in range(len(middles)):
        at, end = np.uint64(starts[line]), np.uint64(starts[line + 1] - 1)
        if end > at and data[end - one] == _RETURN:
            end -= one
        tabs, plain = 0, True
        while at < end and tabs < n_fixed:
            if data[at] == _TAB:
                tabs += 1
                if is_vcf and tabs == 8 and at + two < end:
                    plain &= data[at + one] == _G and data[at + two] == _T
                    plain &= data[at + two + one] == _TAB or data[at + two + one] == _COLON
            elif is_vcf:
                plain &= tabs != 4 or (data[at] != _COMMA and data[at] != _DOT)
            else:
                plain &= tabs != 1 or data[at] != _DASH
            at += one
        middle = at
        first, second = (_ZERO, _ONE) if is_vcf else (_DOT, _DOT)
        if is_vcf:
            copies[first], copies[second] = 0, 1
        sample = 0
        while plain and sample < n_samples and at < end:
            x, after = data[at], data[at + one]
            if after <= _RETURN or after == _COLON:
                x, y = _PAIR_OF_LETTER[x, 0], _PAIR_OF_LETTER[x, 1]
                at += one
            elif at + reach >= end or (is_vcf and after != _SLASH and after != _BAR):
                break
            else:
                y = data[at + reach]
                at += reach + one
            if copies[x] + copies[y] >= _NEW:
                for side in range(2):
                    letter = y if side else x
                    if copies[letter] == _NEW and _IS_BASE[letter] and first == _DOT:
                        first, copies[letter] = letter, 0
                    elif copies[letter] == _NEW and _IS_BASE[letter] and second == _DOT:
                        second, copies[letter] = letter, 1
                if copies[x] + copies[y] >= _NEW:
                    break
            if data[at] != _TAB:
                if is_vcf and data[at] == _COLON:
                    while at < end and data[at] != _TAB:
                        at += one
                elif at != end:
                    break
            codes[np.uint64(sample)] = _CODE_OF_SUM[copies[x] + copies[y]]
            sample += 1
            at += one
        if not is_vcf:
            copies[first] = copies[second] = _NEW
        if not plain or sample < n_samples or at != end + one:
            continue
        if second != _DOT and second < first:
            first, second = second, first
            for place in range(n_samples):
                codes[place] = 3 - codes[place] if codes[place] % 3 == 0 else codes[place]
        row = packed[line]
        for place in range(len(row)):
            low, high = codes[4 * place] | codes[4 * place + 1] << 2, codes[4 * place + 2]
            row[place] = low | high << 4 | codes[4 * place + 3] << 6
        middles[line] = middle
        letters[line, 0], letters[line, 1] = first, second
