"""What each part of the book computes, as lists of stages."""
