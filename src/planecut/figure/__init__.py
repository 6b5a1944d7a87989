"""What makes a picture a figure: annotations over the model, and furniture round it."""
