"""Reading by meaning: what is sensitive, and what a member says of themselves."""
