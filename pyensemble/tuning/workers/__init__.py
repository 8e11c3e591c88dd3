"""Where tasks run: the pool, a Dask cluster, the cache of finished fits, and progress."""
