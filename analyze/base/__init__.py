"""What every stage uses: errors, settings, signals, and readers of plain values."""
