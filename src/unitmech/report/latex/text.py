"""Any text as LaTeX that prints it, under pdfLaTeX, XeLaTeX and LuaLaTeX alike."""

import re

_SPECIAL = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # After a row's end, these would be read as its options.
    "[": "{[}", "]": "{]}", "*": "{*}",
    "\N{MINUS SIGN}": r"\ensuremath{-}", "\N{EN DASH}": r"\textendash{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
    "\N{LESS-THAN OR EQUAL TO}": r"\ensuremath{\leq}",
    "\N{GREATER-THAN OR EQUAL TO}": r"\ensuremath{\geq}",
}  # fmt: skip


def escape(text: str) -> str:
    letters = (_letter(letter) for letter in " ".join(text.split()) if letter.isprintable())
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(letters))


def key(*parts: object) -> str:
    """Letters, digits, `_`, `-` and `.` stay. Any other sign is its code point between pluses."""
    return "/".join(re.sub(r"[^\w.-]", lambda sign: f"+{ord(sign[0]):X}+", str(p)) for p in parts)


def _letter(letter: str) -> str:
    plain = letter if letter.isascii() else f"\\resultletter{{{letter}}}{{{ord(letter):04X}}}"
    return _SPECIAL.get(letter, plain)
