"""The claim in an RMA packet."""
