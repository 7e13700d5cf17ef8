"""Prices a shopping cart. All amounts are whole cents."""
