"""The ways in: the command line and the page in the browser."""
