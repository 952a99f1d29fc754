"""The grader. Data flows one way: collect, choose, repair, judge (with the runner), record."""
