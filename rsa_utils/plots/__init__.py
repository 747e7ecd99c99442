"""One function per kind of figure, in one visual style."""
