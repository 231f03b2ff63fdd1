"""One module a genotype format, each with `write`."""
