"""Git objects in, a verdict out. No wording, environment or clock."""
