"""The `workbook` command: set-up and display. The judge, in C++, does all the judging."""
