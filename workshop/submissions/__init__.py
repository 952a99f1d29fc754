"""From a download to the files that count for each student."""
