"""The report on paper: laid out once as pages, then painted into a PDF or a preview."""
