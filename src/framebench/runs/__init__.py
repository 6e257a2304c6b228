"""Asking a model about a dataset, and keeping every reply."""
