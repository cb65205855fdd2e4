"""dcgmi, and DCGM's messages in other text."""
