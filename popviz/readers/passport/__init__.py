"""What is known about the samples: finding, joining and understanding a passport table."""
