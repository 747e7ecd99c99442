"""What a page calls: sentences, figures, tables and verdicts. Other modules here build the book."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
