"""What a camera sees of faces, lines and dots, exactly."""
