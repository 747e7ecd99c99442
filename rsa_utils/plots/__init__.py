"""Figures. Each function draws arrays or tables that a page has computed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
