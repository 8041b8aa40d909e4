"""The one background run, and the requests that start it."""
