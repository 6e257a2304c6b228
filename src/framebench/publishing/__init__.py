"""Uploading datasets and runs to the Hugging Face Hub."""
