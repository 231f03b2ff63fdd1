# The peers' side of diversity.py: prints "job seconds", in CPU time.
# Long jobs run on a few replicates or loci, and are scaled up to the whole.
suppressMessages(for (name in c("poppr", "hierfstat", "pegas", "vegan"))
  library(name, character.only = TRUE))
table <- read.csv(commandArgs(TRUE)[1], check.names = FALSE, na.strings = "")
strata <- data.frame(region = factor(table$region), group = factor(table$group))
loci <- ncol(table) - 4
x <- df2genind(table[4 + seq_len(min(loci, 500))], sep = "/", pop = strata$group, strata = strata)

cpu <- function(work) sum(system.time(work)[1:2])
say <- function(job, seconds) cat("\nseconds", job, seconds, "\n")
scaled <- function(work, few, all) {
  start <- cpu(work(2))
  start + max(0, cpu(work(few)) - start) * (all - 2) / (few - 2)
}
first <- function(few) x[loc = seq_len(min(few, loci))]
over_loci <- function(work, few) {
  if (loci <= few) return(cpu(work(x)))
  parts <- list(first(few / 2), first(few))
  times <- sapply(parts, function(part) cpu(work(part)))
  times[2] + max(0, diff(times)) * (loci - few) / (few / 2)
}

some <- first(if (loci > 100) 20 else 6)
groups <- lapply(seppop(some), as.loci)
say("hwe", cpu(lapply(groups, hw.test, B = 1000)) * loci / nLoc(some))

some <- first(200)
calls <- genind2hierfstat(some)
say("fst", scaled(function(n) boot.ppfst(calls, nboot = n), 200, 1000) * loci / nLoc(some))

say("amova", over_loci(
  function(x) poppr.amova(x, ~ region / group, quiet = TRUE, missing = "ignore"), 200))

genetic <- dist(tab(some, NA.method = "mean"))
km <- as.dist(pegas::geod(table$longitude, table$latitude))
say("mantel", scaled(function(n) mantel(genetic, km, permutations = n), 100, 999))

say("nei", over_loci(function(x) dist.genpop(genind2genpop(x, quiet = TRUE)), 500))
say("dapc", over_loci(function(x) dapc(x, n.pca = 40, n.da = nPop(x) - 1), 500))
if (loci <= 100) say("bruvo", cpu(bruvo.dist(x, replen = rep(2, nLoc(x)))))
