"""From a file, a query or a DataFrame to the rows that are analysed."""

from reportgen.data.dataset import Dataset, prepare
from reportgen.data.groups import Groups
from reportgen.data.plan import refuse_unknown_variables
from reportgen.data.readers import input_paths
from reportgen.data.sources import OpenSource, Sources, read

__all__ = ["Dataset", "Groups", "OpenSource", "Sources", "input_paths", "prepare", "read", "refuse_unknown_variables"]
