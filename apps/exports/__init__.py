"""Repositories, and the commits made to them."""
