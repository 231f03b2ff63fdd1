"""What is on show, and what to make of it."""

from html import escape

from popviz.style.scales import as_text
from popviz.views.export import left_out, left_out_passport
from popviz.views.view import Drawing, View
from popviz.views.wording import in_words


class Heading(View):
    """The title, the size of the selection, the ways down into it and back up, and Export."""

    script = "heading.js"

    def draw(self) -> Drawing:
        level = self.state.level
        passport = left_out_passport(level).infer_objects().apply(as_text)
        outside = [
            {"id": one, "reason": reason, "passport": row}
            for (one, reason), row in zip(
                left_out(level).items(), passport.to_numpy().tolist(), strict=True
            )
        ]
        return Drawing(
            html=f"""
            <div class="bar heading">
              <button class="live" data-up {"" if level.above else "hidden"}>&larr; Back</button>
              <h2>{escape(level.title)}</h2>
              <span role="status"></span>
              <button class="live main" data-down
                title="Look for groups within the selection: large groups hide small ones"
              >Analyse these</button>
              <button data-clear>Clear</button>
              <button data-selection title="The selected accessions, as a CSV file"
              >Export selection</button>
              <button data-export title="Every accession's group and passport, as a CSV file"
              >Export groups</button>
            </div>
            <p class="trail" {"" if level.above else "hidden"}>{escape(level.trail)}</p>
            <p role="alert" hidden></p>""",
            data={"divisible": level.divisible, "level": level.trail, "left_out": outside},
        )


class Verdict(View):
    """The verdict under its warnings, with a way back to its K, and the notes on the analysis."""

    script = "verdict.js"

    def draw(self) -> Drawing:
        analysis = self.state.analysis
        verdict = analysis.verdict
        notes = "".join(f'<p class="hint">{escape(in_words(note))}</p>' for note in analysis.notes)
        if verdict is None:
            return Drawing(html=f"<div data-instead {'' if notes else 'hidden'}>{notes}</div>")
        advice: dict[str, object] = {"k": int(verdict.k)}
        label = f"Show K = {verdict.k}"
        if verdict.k > 1 and verdict.method in analysis.methods:
            advice["method"] = verdict.method
            label += f", {self.state.level.title_of(verdict.method)}"
        first, *rest = verdict.findings
        html = f"""{warning_rows(verdict.warnings)}
            <div class="bar verdict">
              <p class="brief"><b>{escape(first)}</b> {escape(" ".join(rest))}</p>
              <div class="aside">
                <button class="plain" data-advice>{escape(label)}</button>
                <button class="plain" data-more></button>
              </div>
            </div>{notes}"""
        return Drawing(html=html, data=advice)


def warning_rows(warnings: tuple[str, ...]) -> str:
    return "".join(
        f'<p class="warning" role="note"><b>Warning.</b> {escape(one)}</p>' for one in warnings
    )
