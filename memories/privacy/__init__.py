"""What may be said, and what may be learned: asked on both the way in and the way out."""
