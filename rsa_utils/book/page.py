"""What a notebook shows: sentences, figures and tables that look alike in Jupyter and the book."""

import base64
import io
import os
import re
from html import escape
from pathlib import Path
from string.templatelib import Template

import numpy as np
import pandas as pd
import xarray as xr
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from rsa_utils.book.outputs import write_table
from rsa_utils.pipeline.provenance import versions
from rsa_utils.plots.style import save_figure
from rsa_utils.text import fill_markdown, p_text

# Set by `rsa-book build`: the folder that it writes to, and the page's place within the book.
OUT_VARIABLE, PAGE_VARIABLE = "RSA_BOOK_OUT", "RSA_BOOK_PAGE"

type Labelled = pd.DataFrame | pd.Series | xr.DataArray | xr.Dataset
type Numbers = Labelled | np.ndarray | dict[str, Numbers]


def say(text: Template) -> None:
    """Show Markdown, from a template string whose fields stay text: `say(t"r = {r:.2f}")`."""
    display(Markdown(fill_markdown(text)))


def figure(drawn: Figure, name: str, caption: str, *, alt: str, numbers: Numbers | None) -> None:
    """Show a figure with a plain-text caption. A build saves it, and the `numbers` behind it.

    `numbers` may be by panel. It is None only for a figure that has none, such as a montage.
    """
    png = io.BytesIO()
    save_figure(drawn, png)
    if OUT_VARIABLE in os.environ:
        _output("figures", f"{name}.png").write_bytes(png.getvalue())
        save_figure(drawn, _output("figures", f"{name}.pdf"), "pdf")
        if numbers is not None:
            write_table(_flat(numbers), _output("tables", f"{name}.csv"))
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    image = f'<img src="{source}" alt="{escape(alt)}" width="{round(100 * drawn.get_figwidth())}">'
    display(HTML(f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"))


def table(numbers: Numbers, caption: str, digits: int = 3, resamples: int = 10_000) -> None:
    """Show a table with a plain-text caption. Its index is shown unless it just counts rows.

    Columns named "p" or "p: ..." claim no more precision than `resamples` can give.
    """
    display(HTML(table_html(_flat(numbers), caption, digits, resamples)))


def software() -> list[str]:
    """The versions of Python and of the libraries that compute results, for a methods section."""
    return [f"{name} {version}" for name, version in versions().items() if name != "commit"]


def _output(kind: str, name: str) -> Path:
    folder = Path(os.environ[OUT_VARIABLE], kind, os.environ[PAGE_VARIABLE])
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def _flat(numbers: Numbers) -> pd.DataFrame:
    """A table whose labels are all in its columns."""
    if isinstance(numbers, dict):
        panels = [_flat(part).assign(panel=name) for name, part in numbers.items()]
        return pd.concat(panels).set_index("panel").reset_index()
    if isinstance(numbers, xr.DataArray):
        numbers = numbers.to_dataset(name=numbers.name or "value")
    rows = numbers.to_dataframe() if isinstance(numbers, xr.Dataset) else pd.DataFrame(numbers)
    if not any(rows.index.names) and pd.api.types.is_integer_dtype(rows.index):
        return rows
    names = [name or " " * (place + 1) for place, name in enumerate(rows.index.names)]
    return rows.rename_axis(names).reset_index(allow_duplicates=True)


def table_html(table: pd.DataFrame, caption: str, digits: int = 3, resamples: int = 10_000) -> str:
    """An HTML table in which every cell is text."""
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
