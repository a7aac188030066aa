"""What can become of a student's lab."""

GRADED, MISSING, AMBIGUOUS, NOT_GRADED = "graded", "missing", "ambiguous", "not graded"

# These arise only from a course's questions, its late policy and manual.csv.
UNMARKED, UNDATED, EXCUSED = "unmarked", "undated", "excused"

# Of a student's labs, the first of these gives the student's status.
IN_ORDER = (AMBIGUOUS, NOT_GRADED, UNDATED, UNMARKED, GRADED, MISSING, EXCUSED)
