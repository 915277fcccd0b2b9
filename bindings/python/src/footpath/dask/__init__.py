"""Fits a model on a Dask cluster, from logs that outgrow one machine.

>>> footpath.dask.train(client, "site.db", log_files)
"""

try:
    import distributed  # noqa: F401
except ModuleNotFoundError as error:
    raise ImportError("footpath.dask needs Dask: pip install 'footpath[dask]'") from error

from ._train import train

__all__ = ["train"]
