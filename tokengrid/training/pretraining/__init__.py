"""Trains a model of the default schema from scratch."""
