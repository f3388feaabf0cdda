"""Finds the line items, and mends them by arithmetic."""
