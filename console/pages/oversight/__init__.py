"""The pages that review, inspect, configure and audit a guild."""
