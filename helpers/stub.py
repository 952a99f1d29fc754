"""What a derivation's string holds before the student has written in it."""

STUB = "YOUR STEPS HERE"
