"""The numba code of mixtures.

A cluster is one row of floats: its posterior hyperparameters and what its predictive density needs.
`normal` and `poisson` hold the mathematics of such rows, and `conjugate` chooses between them at
run time, so that one compiled sampler serves every prior and every set of components.
"""
