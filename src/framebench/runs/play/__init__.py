"""A model in the loop: it plays whole games, under the protocol of an earlier study."""
