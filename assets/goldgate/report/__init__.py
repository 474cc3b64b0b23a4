"""`report.html`, and the list of what needs attention that it opens with."""
