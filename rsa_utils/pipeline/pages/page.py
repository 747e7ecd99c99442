"""What a notebook shows: sentences, figures and tables that look alike in Jupyter and the book."""

import base64
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from inspect import cleandoc
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from rsa_utils.errors import DataUnavailable
from rsa_utils.pipeline.text import fill_markdown, p_text
from rsa_utils.plots.style import save_figure

# Set by `rsa-book build` to the folder that collects a page's figures.
FIGURE_FOLDER_VARIABLE = "RSA_BOOK_FIGURES"


class Page:
    """The outputs of one notebook."""

    def say(self, template: str, /, **values: Any) -> None:
        """Show Markdown with `{fields}` filled in. Strings stay text, and lists read as lists."""
        display(Markdown(fill_markdown(cleandoc(template), **values)))

    def left_out(self, what: str, why: str) -> None:
        """Say in one line why a panel or test is missing."""
        self.say("*{what} is left out: {why}.*", what=what, why=why)

    def figure(self, figure: Figure, name: str, caption: str, alt: str) -> None:
        """Show a figure with a plain-text caption. A build also saves it as PNG and PDF."""
        png = io.BytesIO()
        save_figure(figure, png)
        if folder := os.environ.get(FIGURE_FOLDER_VARIABLE):
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(folder, f"{name}.png").write_bytes(png.getvalue())
            save_figure(figure, Path(folder, f"{name}.pdf"), "pdf")
        source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        width = round(100 * figure.get_figwidth())
        image = f'<img src="{source}" alt="{escape(alt)}" width="{width}">'
        display(HTML(f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"))

    def table(
        self, table: pd.DataFrame, caption: str, digits: int = 3, resamples: int = 10_000
    ) -> None:
        """Show a table with a plain-text caption. Its index is shown unless it just counts rows.

        Columns named "p" or "p: ..." claim no more precision than `resamples` can give.
        """
        display(HTML(table_html(table, caption, digits, resamples)))

    @contextmanager
    def needs_download(self, what: str) -> Iterator[None]:
        """Skip the enclosed code, and say so, if its raw data cannot be had."""
        try:
            yield
        except DataUnavailable:
            self.left_out(what, "it needs raw data that could not be downloaded")


def table_html(table: pd.DataFrame, caption: str, digits: int = 3, resamples: int = 10_000) -> str:
    """An HTML table in which every cell is text."""
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.rename_axis(
            [name or " " * (i + 1) for i, name in enumerate(table.index.names)]
        )
        table = table.reset_index(allow_duplicates=True)
    numbers = table.select_dtypes("floating")

    def short_p(p: float) -> str:
        return p_text(p, resamples).removeprefix("p ").removeprefix("= ").replace(" ", "")

    p_values = {name: short_p for name in numbers if re.match(r"p($|:)", str(name))}
    with pd.option_context("display.max_colwidth", None):
        body = table.rename_axis(columns=[None] * table.columns.nlevels).to_html(
            index=False,
            border=0,
            na_rep="–",
            formatters=p_values,
            float_format=f"{{:.{digits}f}}".format,
        )
    body = re.sub(r"(?<=\w{6}\.)(?=[a-z])", "<wbr>", body)  # lets long names of layers wrap
    return (
        f'<figure class="book-table tex2jax_ignore mathjax_ignore"><div>{body}</div>'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
