"""Importing results onto a task board that exists: its options, its entries and corrections."""
