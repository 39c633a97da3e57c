"""Where shifts are played: processes of this machine, or a Dask cluster."""
