"""What needs attention, and the pages and alerts that tell of it."""
