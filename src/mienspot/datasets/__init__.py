"""Importers, with one module for each public data set."""
