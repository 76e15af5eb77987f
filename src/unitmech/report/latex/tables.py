"""A table as a booktabs `tabular`, for the author to put in a float."""

from unitmech.report.blocks import Entry, Number, Table, plain
from unitmech.report.latex.text import escape

_WRAPPED = r">{\raggedright\arraybackslash}X"


def tabular(table: Table, caveat: str = "") -> str:
    """`caveat` says why the numbers support no claim, and becomes the table's last row."""
    columns = range(len(table.header))
    styles = ["r" if table.numeric(n) else _WRAPPED if table.prose(n) else "l" for n in columns]
    kind, width = ("tabularx", r"{\linewidth}") if _WRAPPED in styles else ("tabular", "")
    lines = [
        f"\\begin{{{kind}}}{width}{{@{{}}{''.join(styles)}@{{}}}}",
        r"\toprule",
        _row(list(table.header)),
        r"\midrule",
        *(_row(list(row)) for row in table.rows),
        r"\bottomrule",
    ]
    if caveat:
        note = f"{caveat.capitalize()} run: it supports no claim."
        lines.append(
            rf"\multicolumn{{{len(styles)}}}{{@{{}}l}}{{\footnotesize\sffamily {note}}} \\"
        )
    return "\n".join([*lines, f"\\end{{{kind}}}%\n"])


def _row(entries: list[Entry]) -> str:
    def cell(entry: Entry) -> str:
        text = escape(plain(entry))
        return rf"\textbf{{\boldmath {text}}}" if isinstance(entry, Number) and entry.best else text

    return " & ".join(map(cell, entries)) + r" \\"
