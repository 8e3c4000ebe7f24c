"""From a file, a query or a DataFrame to the rows that the models are fitted on."""

from reportgen.data.dataset import Dataset, prepare
from reportgen.data.groups import group_rows
from reportgen.data.readers import input_paths
from reportgen.data.sources import Sources, read

__all__ = ["Dataset", "Sources", "group_rows", "input_paths", "prepare", "read"]
