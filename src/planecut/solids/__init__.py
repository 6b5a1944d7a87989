"""Booleans and levels of detail of closed meshes, through manifold3d."""
