"""Results to files: the saved analysis, spreadsheets, genotypes and GWAS inputs."""
