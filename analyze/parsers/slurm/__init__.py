"""scontrol, sacct, squeue and sinfo."""
