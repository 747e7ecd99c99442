"""Studies, stages, the result store, the notebook runner and the command line."""
