# Unit tests of the CPU back end.
