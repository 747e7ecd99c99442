"""Models of the visual system, and what they make of images. Importing this loads no torch."""
