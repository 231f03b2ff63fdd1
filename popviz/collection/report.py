"""What a reader decided, and what has been removed since."""

from dataclasses import dataclass
from html import escape

from popviz.errors import name_some


@dataclass(frozen=True)
class Decision:
    """One thing inferred about a file, and the keyword of `read` that overrides it."""

    topic: str
    value: str
    keyword: str = ""


@dataclass(frozen=True)
class Removal:
    """The samples and loci that one step took out."""

    step: str
    samples: tuple[str, ...] = ()
    loci: tuple[str, ...] = ()


@dataclass(frozen=True)
class Report:
    """How a collection came to be. Print it, or show it in a notebook cell."""

    decisions: tuple[Decision, ...] = ()
    unmatched: tuple[str, ...] = ()
    """Samples with no passport row."""
    without_genotype: tuple[str, ...] = ()
    """Passport rows with no sample."""
    loosely_matched: tuple[tuple[str, str], ...] = ()
    """Pairs of sample id and passport id that differ only in case or punctuation."""
    removals: tuple[Removal, ...] = ()

    @property
    def reference_first(self) -> bool:
        """Whether the format lists a SNP's reference allele first; PLINK has it second."""
        formats = (one.value for one in self.decisions if one.topic == "format")
        return any(title.startswith(("VCF", "BCF")) for title in formats)

    def rows(self) -> list[Decision]:
        """Everything the report says, a line each."""
        lists = [
            ("samples with no passport row", self.unmatched),
            ("passport rows with no sample", self.without_genotype),
            ("joined despite case or punctuation", tuple(map(" = ".join, self.loosely_matched))),
        ]
        for removal in self.removals:
            lists.append((f"samples removed by {removal.step}", removal.samples))
            lists.append((f"loci removed by {removal.step}", removal.loci))
        listed = [Decision(t, f"{len(ids):,}: {name_some(ids)}") for t, ids in lists if ids]
        return [*self.decisions, *listed]

    def __repr__(self) -> str:
        return "\n".join(
            f"{row.topic}: {row.value}" + (f"  [{row.keyword}=]" if row.keyword else "")
            for row in self.rows()
        )

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left">{}</td>'
        body = "".join(
            "<tr>"
            + cell.format(f"<b>{escape(row.topic)}</b>")
            + cell.format(escape(row.value))
            + cell.format(f"<code>{escape(row.keyword)}=</code>" if row.keyword else "")
            + "</tr>"
            for row in self.rows()
        )
        head = '<tr><th></th><th></th><th style="text-align:left">change with</th></tr>'
        return f'<table class="tex2jax_ignore mathjax_ignore">{head}{body}</table>'
