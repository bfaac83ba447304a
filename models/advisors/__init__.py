"""Live advisors: what they are asked, how they are reached, and how their replies are read."""
