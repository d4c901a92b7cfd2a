"""A results table as booktabs LaTeX, Markdown and CSV."""

import textwrap
from itertools import zip_longest

from runcard.present.authored.spans import Caption
from runcard.present.export.captions import latex_caption, markdown_caption
from runcard.present.export.escaping import csv_text, latex, markdown
from runcard.present.tables.cells import Row, Table

_LETTERS_IN_A_HEADING = 18


def latex_table(table: Table, name: str, *, full_width: bool, caption: Caption = ()) -> str:
    def line(cells: tuple[str, ...], bold: int | None = None) -> str:
        escaped = (rf"\textbf{{{latex(c)}}}" if at == bold else latex(c) for at, c in enumerate(cells))
        return "    " + " & ".join(escaped) + r" \\"

    def lines_of(row: Row) -> list[str]:
        if not any(row.under):
            return [line(row.cells, row.bold)]
        small = (rf"{{\scriptsize {latex(text)}}}" if text else "" for text in row.under)
        return [line(row.cells, row.bold) + "[-2pt]", "    " + " & ".join(small) + r" \\[2pt]"]

    # A score stands over the middle of its small print.
    align = "c" if any(any(row.under) for row in table.rows) else "r"
    environment = "table*" if full_width else "table"
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}. A table wider than the line is scaled down to fit.",
        rf"\begin{{{environment}}}[t]",
        r"  \centering\small",
        rf"  \caption{{{latex_caption(caption or (table.caption,))}}}\label{{tab:{name}}}",
        r"  \smallskip",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{@{{}}l{align * (len(table.headings) - 1)}@{{}}}}",
        r"    \toprule",
        "    " + " & ".join(map(_latex_heading, table.headings)) + r" \\",
        r"    \midrule",
        *(text for row in table.rows for text in lines_of(row)),
        r"    \bottomrule",
        r"  \end{tabular}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _latex_heading(heading: str) -> str:
    """A long one takes several lines, or it would shrink the whole table."""
    lines = textwrap.wrap(heading, _LETTERS_IN_A_HEADING, break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2:
        return latex(heading)
    return r"\begin{tabular}[b]{@{}r@{}}" + r" \\ ".join(map(latex, lines)) + r"\end{tabular}"


def markdown_table(table: Table, caption: Caption = ()) -> str:
    def line(cells: tuple[str, ...], bold: int | None = None) -> str:
        return (
            "| "
            + " | ".join(f"**{markdown(c)}**" if at == bold else markdown(c) for at, c in enumerate(cells))
            + " |"
        )

    rule = "|---" + "|--:" * (len(table.headings) - 1) + "|"
    lines = [line(table.headings), rule, *(line(_on_one_line(row), row.bold) for row in table.rows)]
    return "\n".join([*lines, "", markdown_caption(caption or (table.caption,))]) + "\n"


def _on_one_line(row: Row) -> tuple[str, ...]:
    return tuple(f"{cell} {small}".strip() for cell, small in zip_longest(row.cells, row.under, fillvalue=""))


def csv_table(table: Table) -> str:
    """Numbers at full precision, one per cell."""
    return csv_text(
        [[*table.records[0], "method"], *([*record.values(), table.caption] for record in table.records)]
    )
