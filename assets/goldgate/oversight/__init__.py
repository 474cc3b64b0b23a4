"""What spans subjects: the audit, forgetting and retention."""
