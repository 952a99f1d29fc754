"""A course's folders, settings and source notebooks."""
