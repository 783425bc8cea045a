"""The logic of the notebooks and of Datasette. Only they may import the modules that use marimo or Polars."""
