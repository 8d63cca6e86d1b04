"""Git histories. The only home of GitPython."""
