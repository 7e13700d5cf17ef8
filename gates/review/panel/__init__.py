"""Agent reviews. `preparing` freezes a packet, the bridge or `headless` sends it, and `answers` records the reply."""
