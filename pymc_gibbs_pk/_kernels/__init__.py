"""Numba kernels: numbers in, value and partials out.

A density kernel ends without raising for any input. Invalid parameters give NaN, a value outside
the support gives -inf, and both give zero partials. Counts are passed as floats.
"""
