"""Who answers: items in, raw replies out."""
