"""Species discovery: fits, forecasts, checks and plots."""
