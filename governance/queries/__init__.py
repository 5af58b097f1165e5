"""What pages and routes read, narrowed to what the actor may see."""
