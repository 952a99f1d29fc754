"""A thin module for each command. All printing happens here."""
