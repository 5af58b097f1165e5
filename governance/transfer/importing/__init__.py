"""Taking a file in: its preview, its job and its report."""
