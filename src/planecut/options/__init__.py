"""What a picture is to look like, checked once before any renderer runs."""
