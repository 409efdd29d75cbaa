"""Reading what users save, writing without loss, and the cache."""
