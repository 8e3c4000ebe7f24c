"""Every key of a spec, with its description for the JSON Schema."""

from reportgen.spec.keys.analysis import AnalysisSpec
from reportgen.spec.keys.base import Keys
from reportgen.spec.keys.evaluation import CrossValidation, Evaluation, Select, Split
from reportgen.spec.keys.model import Cluster, Model
from reportgen.spec.keys.report import ReportSpec, Section
from reportgen.spec.keys.schedule import BatchSpec, Expect
from reportgen.spec.keys.source import Period, Query, Source
from reportgen.spec.keys.spec import Spec
from reportgen.spec.keys.test import HypothesisTest
from reportgen.spec.keys.variable import VariableSpec

__all__ = [
    "AnalysisSpec",
    "BatchSpec",
    "Cluster",
    "CrossValidation",
    "Evaluation",
    "Expect",
    "HypothesisTest",
    "Keys",
    "Model",
    "Period",
    "Query",
    "ReportSpec",
    "Section",
    "Select",
    "Source",
    "Spec",
    "Split",
    "VariableSpec",
]
