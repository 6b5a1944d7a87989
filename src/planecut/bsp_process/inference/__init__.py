"""Posterior inference for the BSP-tree process, by particle Gibbs sampling."""
