"""What is made from the source notebooks: releases, solutions, the site and more."""
