"""A whole study: its file, its search, its evidence and its report."""
