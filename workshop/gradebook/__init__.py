"""All that reads or writes gradebook.db. It says whether a grade is current and final."""
