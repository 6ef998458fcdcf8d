"""Readers of height files, one for each format. `read_heights` chooses among them."""
