"""Joins the parts: build, select, run, record."""
