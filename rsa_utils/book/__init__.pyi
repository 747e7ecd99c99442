from .chapter import answer, open_chapter
from .claims import judge, published
from .page import figure, say, table

__all__ = ["answer", "figure", "judge", "open_chapter", "published", "say", "table"]
