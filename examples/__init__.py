"""Programs that use Confidante from outside. They import nothing of it."""
