from .chapter import answer, open_chapter
from .claims import judge, published
from .page import figure, say, software, table

__all__ = ["answer", "figure", "judge", "open_chapter", "published", "say", "software", "table"]
