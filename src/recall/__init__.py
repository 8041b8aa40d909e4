"""One local memory for every coding agent. `Recall()` is the Python API."""

__version__ = "0.1.0"
__all__ = ["Recall"]

# Hooks import this package on every prompt, so even `typing` stays unloaded here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.operations.api import Recall
else:

    def __getattr__(name: str) -> type:
        if name != "Recall":
            raise AttributeError(f"module 'recall' has no attribute {name!r}")
        from recall.operations.api import Recall

        return Recall
