"""One reader per format. Each streams a file as rows, and touches no database of ours."""
