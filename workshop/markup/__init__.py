"""Anyone's text, mathematics and pictures, as HTML that runs nothing and loads nothing."""
