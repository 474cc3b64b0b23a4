"""The sandbox's records in memory, indexed so that a page costs about its own size."""
