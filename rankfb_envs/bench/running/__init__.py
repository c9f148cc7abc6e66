"""Playing jobs: on threads, in worker processes, or on Dask."""
