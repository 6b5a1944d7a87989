"""What a vector picture is made of, before it has a file format."""
