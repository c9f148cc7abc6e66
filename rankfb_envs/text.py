"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """`text` with a space for each control character, which a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def spreadsheet_text(value: str) -> str:
    """Text that a spreadsheet will not run as a formula, even if it splits at semicolons."""
    pieces = printable(value).split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in pieces)


def code_points(text: str) -> str:
    """What stands for characters that a font lacks."""
    return "".join(f"[U+{ord(character):04X}]" for character in text)


def aligned(rows: list[list[str]]) -> list[str]:
    """Indented lines, with the rows' cells in columns. A column that is all empty is left out."""
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    widths = [max(map(len, column)) for column in columns]
    lines = zip(*columns, strict=True)
    return ["  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
