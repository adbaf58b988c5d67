"""Mixture models: components, the step method, summaries and plots."""
