"""Running work side by side, in worker processes or on a Dask cluster."""
