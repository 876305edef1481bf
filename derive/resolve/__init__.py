"""What a document says of its symbols, and for how long. It reads sentences and declarations, and judges nothing."""
