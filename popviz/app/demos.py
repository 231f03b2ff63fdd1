"""The example collections that the page offers."""

from popviz.datasets.files import absent

_DEMOS = {
    "coconut": "Coconut SSRs (simulated)",
    "cattle": "Cattle SSRs",
    "widiv": "Maize inbreds, WiDiv",
    "landraces": "Mexican maize landraces",
}


def demos(*, download: bool) -> dict[str, str]:
    """Titles by the name in `popviz.datasets`; without `download`, only sets already on disk."""
    offered = {}
    for name, title in _DEMOS.items():
        if not absent(name):
            offered[name] = title
        elif download:
            offered[name] = f"{title} (downloads)"
    return offered
