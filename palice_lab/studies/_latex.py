"""Tables as LaTeX that pdflatex compiles."""

import re
import unicodedata
from typing import NamedTuple

from ._grid import MARK, Grid, one_line

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_MATH = (
    {letter: "\\" + (name.title() if letter.isupper() else name) for letter, name in _GREEK.items()}
    | {MARK: r"^\circ", "±": r"\pm", "×": r"\times", "≤": r"\leq", "≥": r"\geq", "−": "-"}
    | {"≈": r"\approx", "∞": r"\infty", "√": r"\surd", "⁻": "^-"}
    | {digit: f"^{i}" for i, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {digit: f"_{i}" for i, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # after \\ they start an option
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {symbol: f"${command}$" for symbol, command in _MATH.items()}
)
# A formula, a reference, a command with its option, an escaped character, a brace or a tie.
_MEANT_AS_LATEX = re.compile(
    r"(\$[^$]+\$|\\\(.*?\\\)|\\(?:cite\w*|\w*ref)\{[^}]*\}|\\[A-Za-z]+(?:\[[^]]*\])?|\\.|[{}~])"
)


class Style(NamedTuple):
    escape: bool
    bold: bool
    booktabs: bool
    caption: str | None
    label: str | None

    def text(self, text: str) -> str:
        """Without `escape`, a name such as P-CV_O must still compile beside one with a formula."""
        parts = [one_line(text)] if self.escape else _MEANT_AS_LATEX.split(one_line(text))
        parts[::2] = (part.translate(_ESCAPES) for part in parts[::2])
        return "".join(parts)

    def framed(self, lines: list[str], notes: list[str], kind: str) -> str:
        """The lines under their notes, and in a float of that kind if there is a caption."""
        if self.caption is not None:
            caption = [rf"\caption{{{self.text(self.caption)}}}"]
            caption += [rf"\label{{{self.label}}}"] * (self.label is not None)
            body = [*caption, *lines] if kind == "table" else [*lines, *caption]
            lines = [rf"\begin{{{kind}}}", r"\centering", *body, rf"\end{{{kind}}}"]
        elif self.label is not None:
            raise ValueError("label refers to the number of a caption. Pass a caption too.")
        comments = [f"% {one_line(note).translate(_ESCAPES)}" for note in notes]
        return "\n".join([*comments, *lines]) + "\n"


def latex(grid: Grid, style: Style) -> str:
    n_labels, n_columns = grid.n_labels, len(grid.rows[0])
    cells = [list(map(style.text, row)) for row in grid.rows]
    for row, column in grid.winners if style.bold else ():
        cells[row][column] = rf"\textbf{{{cells[row][column]}}}"
    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if style.booktabs else [r"\hline"] * 3
    )
    head, *rows = (" & ".join(row) + r" \\" for row in cells)
    begin = rf"\begin{{tabular}}{{{'l' * n_labels}{'r' * (n_columns - n_labels)}}}"
    lines = [begin, top, head, middle, *rows, bottom, r"\end{tabular}"]
    return style.framed(lines, grid.notes, "table")
