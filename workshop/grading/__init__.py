"""From a student's files to their scores."""
