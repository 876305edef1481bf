"""From one document to its points by part, its deductions, and the reasons for a review."""
