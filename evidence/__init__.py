"""Checks that are too long for the test suite, which runs their quick forms."""
