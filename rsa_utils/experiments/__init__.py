"""A chapter's one case, repeated for every model and stored: one object for each study section."""
