"""Statistics on scores: arrays in, labelled results out."""
