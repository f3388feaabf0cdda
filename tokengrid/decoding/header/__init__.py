"""Finds the header fields, and chooses among their candidates."""
