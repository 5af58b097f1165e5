"""What can be told from words alone. Nothing here touches the database."""
