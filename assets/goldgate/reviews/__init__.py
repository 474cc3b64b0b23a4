"""The review rules: who said what, what counts, where people agree, and what a lead settled."""
