"""Time series from Prometheus and Grafana."""
