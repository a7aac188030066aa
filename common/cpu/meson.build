# The CPU back end.
