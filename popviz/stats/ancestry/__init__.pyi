from .evanno import delta_k as delta_k
from .models import admixture as admixture
from .results import AncestryFit as AncestryFit
from .results import AncestryRuns as AncestryRuns
from .snmf import snmf_runs as snmf_runs
