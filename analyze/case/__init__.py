"""The stages in order, saved cases, and questions to a case."""
