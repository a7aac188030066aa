"""One module for each of the workbook's commands."""
