"""What every part needs: arrays, arguments, jobs, colours, units and files."""
