"""The compiled inner loops of the reweighting analysis. docs/reweighting.md explains them.

Numba refreshes a cached function only when its own file changes. After editing one module here,
delete this folder's `__pycache__`.
"""
