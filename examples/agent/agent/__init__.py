"""A tool dispatcher for a coding agent."""
