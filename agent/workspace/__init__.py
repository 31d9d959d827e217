"""What the workspace shows, derived from a case. Nothing here changes a case or calls a model."""
