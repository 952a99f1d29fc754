"""The file names and grade sheets of learning management systems (LMS)."""
