"""Checks on GitHub, and its code search. The only home of githubkit."""
