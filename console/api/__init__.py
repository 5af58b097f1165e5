"""The JSON API. Each route names an actor and calls `governance`; it holds no rule itself."""
