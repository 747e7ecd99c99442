"""Where the book's sources are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the sources inside the package; a checkout has them beside it.
BOOK_ROOT = _PACKAGE / "_book" if (_PACKAGE / "_book").is_dir() else _PACKAGE.parent
RESULTS = BOOK_ROOT / "results"
