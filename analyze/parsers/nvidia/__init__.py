"""nvidia-smi, and the driver's files under /proc."""
