"""Pods, nodes and events, from kubectl and kube-state-metrics."""
