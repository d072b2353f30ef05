"""Retakes the manual's pictures and the README's animation from the running product."""
