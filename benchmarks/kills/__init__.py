"""Killing the service's parts at random under load, then checking that its promises held.

python -m benchmarks.kills --kills 1000 [--embedded] [--seed 1]
"""
