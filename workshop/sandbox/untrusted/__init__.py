"""All that runs beside a student's code, which can read and change it."""
