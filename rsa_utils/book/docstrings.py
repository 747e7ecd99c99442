"""A Sphinx extension that shows the library's `name : description` docstring entries as lists.

Napoleon would take each description for a type.
"""

import re
from typing import Any


def as_lists(docstring: str) -> str:
    r"""reStructuredText in which sections have a bold heading, and their entries are bullets.

    >>> as_lists("Returns\n-------\nr : (site,)\n    held out")
    '**Returns**\n\n- ``r``: (site,) — held out'
    """
    text = re.sub(r"^(\w+)\n-{3,}$", r"**\1**\n", docstring, flags=re.MULTILINE)

    def bullet(entry: re.Match[str]) -> str:
        first, *rest = (line.strip() for line in entry[2].splitlines())
        shape_only = rest and (first.endswith(")") or rest[0][0].isupper()) and first[-1] != "."
        return f"- ``{entry[1]}``: {' '.join([first, *['—'] * bool(shape_only), *rest])}"

    return re.sub(r"^(\w+(?:, \w+)*) : (.*(?:\n +\S.*)*)", bullet, text, flags=re.MULTILINE)


def setup(app: Any) -> dict[str, bool]:
    """Sphinx's entry point."""

    def rewrite(*arguments: Any) -> None:
        lines = arguments[-1]
        lines[:] = as_lists("\n".join(lines)).split("\n")

    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", rewrite)
    return {"parallel_read_safe": True}
