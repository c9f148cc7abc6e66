"""Tables for LaTeX. They need only the booktabs package, and any label stays text."""

import itertools
import re
import textwrap
import unicodedata

from rankfb_envs.bench.report.tables import Item, Ranged, Tabular, Withheld
from rankfb_envs.text import code_points, printable

_LONGEST_LINE = 24  # characters
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_SPELLINGS = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{joiner: f"{{{joiner}}}{{}}" for joiner in "-,'[]*"},  # as in --, or \\[ and \\*
    **{chr(0x3B1 + place): f"$\\{name}$" for place, name in enumerate(_GREEK.split())},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "\N{MICRO SIGN}": r"$\mu$",
    "\N{EN DASH}": r"\textendash{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_NUMBER = re.compile(r"(-?[0-9][0-9,.]*)(?:e([+-][0-9]+))?")


def tabular(table: Tabular) -> str:
    """A `tabular` for each of the table's blocks."""
    return "% Needs \\usepackage{booktabs}.\n" + "\n\\medskip\n".join(map(_block, table.blocks()))


def escape(text: str) -> str:
    """LaTeX that prints `text`. Where pdfLaTeX has no such character, it prints its code point."""
    pieces = []
    for known, run in itertools.groupby(printable(text), lambda c: _spelling(c) is not None):
        own = "".join(run)
        if known:
            pieces += [_spelling(character) or "" for character in own]
        else:
            pieces.append(f"\\ifdefined\\Umathchar{{}}{own}\\else{{}}{code_points(own)}\\fi{{}}")
    return "".join(pieces)


def _spelling(character: str) -> str | None:
    if character in _SPELLINGS or character.isascii():
        return _SPELLINGS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return None


def _block(table: Tabular) -> str:
    columns = len(table.head) - 1
    rows = [[_text(name, "l"), *(_cell(item, columns) for item in row)] for name, row in table.rows]
    corner, *headings = table.head
    rows.insert(0, [_text(corner, "l"), *(_text(heading, "r") for heading in headings)])
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    begin = f"\\begin{{tabular}}{{l{'r' * columns}}}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def _cell(item: Item, columns: int) -> str:
    if isinstance(item, Withheld):
        return f"\\multicolumn{{{columns}}}{{l}}{{{_text(item.reason, 'l', 2 * _LONGEST_LINE)}}}"
    if isinstance(item, Ranged):
        interval = f"{{\\scriptsize[{_number(item.low)}, {_number(item.high)}]}}"
        parts = [_number(item.value), interval]
        return _stacked(parts, "r") if columns > 4 else " ".join(parts)
    return _number(item)


def _number(text: str) -> str:
    if not (match := _NUMBER.fullmatch(text)):
        return _text(text, "r")
    power = f"\\times10^{{{int(match[2])}}}" if match[2] else ""
    return f"${match[1].replace(',', '{,}')}{power}$"


def _text(text: str, side: str, length: int = _LONGEST_LINE) -> str:
    return _stacked([escape(line) for line in textwrap.wrap(text, length)], side)


def _stacked(lines: list[str], side: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    return f"\\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"
