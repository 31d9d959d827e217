"""Scripted conversations: reading them, playing them once, and reporting what held."""
