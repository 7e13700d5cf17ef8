"""What changed, and each path's kind."""
