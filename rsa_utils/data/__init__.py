"""Downloads, data sets, readers for users' files, simulation and rendering."""
