"""Runs a worker inside Python, and gives it Python functions as kernels."""
