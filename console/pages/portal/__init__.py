"""A member's own page, opened by the link that their bot gives them."""
