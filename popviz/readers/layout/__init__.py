"""Work out how a table of genotypes is laid out: header, orientation, ids and loci."""
