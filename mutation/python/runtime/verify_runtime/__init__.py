"""Runs inside the project's interpreter: instruments its code as it is imported, and runs its tests."""
