"""The public BSP tree: the one in `planecut.trees.bsp`, with sweeps, diagrams and files."""
