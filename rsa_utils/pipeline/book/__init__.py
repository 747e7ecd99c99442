"""Choose a study's pages, run its notebooks, and render them as a book."""
