"""How faithful the two trees are to the distances, by the rules of Odong et al. (2011).

Whether there are groups, and which method draws them best, is for the verdict to say: a tree can
keep the distances well and still cut into poor groups.
"""

from popviz.stats.cluster.tree import Tree

_FAITHFUL = 0.8
"""The CPCC from which the paper trusts a tree."""
_CLEAR_LEAD = 0.1
"""The lead in CPCC that makes UPGMA the more faithful tree."""
_LOOSE = 0.6
"""Below this agglomerative coefficient, accessions join the tree late."""


def read_trees(upgma: Tree, ward: Tree) -> str:
    """A sentence or two on how well the trees picture the distances."""
    if not (upgma.cpcc >= -1 and ward.cpcc >= -1):
        return "All samples are equally far apart, so the order of the branches is arbitrary."
    fit = f"(CPCC: UPGMA {upgma.cpcc:.2f}, Ward {ward.cpcc:.2f})"
    if min(upgma.cpcc, ward.cpcc) >= _FAITHFUL:
        text = f"Both trees follow the distances closely {fit}."
    elif upgma.cpcc >= _FAITHFUL and upgma.cpcc - ward.cpcc > _CLEAR_LEAD:
        text = f"UPGMA is the more faithful picture of the distances {fit}, which does not mean "
        text += "that it cuts into better groups."
    elif max(upgma.cpcc, ward.cpcc) >= _FAITHFUL:
        text = f"The trees follow the distances fairly well {fit}."
    else:
        text = f"Both trees are only rough pictures of the distances {fit}."
    if upgma.cpcc >= _FAITHFUL and upgma.agglomerative_coefficient < _LOOSE:
        text += (
            f" UPGMA's low agglomerative coefficient ({upgma.agglomerative_coefficient:.2f}) "
            "means that many accessions are unique, far from their nearest neighbour."
        )
    return text
