"""The bridge's side of an agent review. `events.handle` is the way in."""
