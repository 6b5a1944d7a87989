"""The public BSP tree: the tree of `trees`, with sweeps, diagrams and files."""
