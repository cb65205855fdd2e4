"""Recognise each source, feed its parser, and split the rows by host."""
