"""Images of 3-D objects on photographs, rendered with no display."""
