"""One `map` over processes or Dask."""
