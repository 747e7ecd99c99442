"""Keep users' text as text in Markdown, HTML and spreadsheets."""

import re
from collections.abc import Iterable
from string.templatelib import Template
from typing import Any

import pandas as pd

_NUMBER = re.compile(r"[-+]?[\d,.]+%?")


def escape_markdown(text: str) -> str:
    r"""Text that Markdown shows as it is, on one line.

    >>> print(escape_markdown("<b>$x_1$</b>"))
    \<b\>\$x\_1\$\<\/b\>
    """
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.splitlines()))


def fill_markdown(template: Template) -> str:
    """Markdown from a template string. In its fields, strings stay text and lists read as lists.

    >>> names, r = ["a", "b"], 0.456
    >>> fill_markdown(t"**{names}**: {r:.2f}")
    '**a and b**: 0.46'
    """

    def field(value: Any, spec: str) -> str:
        if isinstance(value, Template):
            return fill_markdown(value)
        text = join_words(value) if isinstance(value, list) else format(value, spec)
        return text if _NUMBER.fullmatch(text) else escape_markdown(text)

    parts = (x if isinstance(x, str) else field(x.value, x.format_spec) for x in template)
    return re.sub(r"\n +", "\n", "".join(parts)).strip()


def join_words(words: Iterable[object]) -> str:
    """A list as it is written in a sentence.

    >>> join_words(["V1", "V2", "V4"])
    'V1, V2 and V4'
    """
    texts = [str(word) for word in words]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]])) or "none"


def file_name(text: str) -> str:
    """Text as a name that is safe for a file or folder.

    >>> file_name("V4 (../monkey A)")
    'V4_monkey_A'
    """
    return re.sub(r"[^\w-]+", "_", text).strip("_") or "unnamed"


def p_text(p: float, resamples: int = 10_000) -> str:
    """A p-value, claiming no more precision than its number of resamples can give.

    >>> p_text(0.0, 200), p_text(0.0312)
    ('p < 0.005', 'p = 0.031')
    """
    return f"p < {1 / resamples:.2g}" if p < 1 / resamples else f"p = {p:.2g}"


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = r"^(?![-+]?\d*\.?\d+$)(?=[-+=@\t\r])"
    return table.replace(formula, "'", regex=True).rename(
        columns=lambda name: re.sub(formula, "'", str(name))
    )
