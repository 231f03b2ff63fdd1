"""What screen and print share: colours, scales, and where branches and bars go."""
