"""What is written from the grades: feedback, the class report and grades.csv."""
