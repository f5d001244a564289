"""Turns the JSON Schema of boardcache into source code."""
