"""The text that R prints for `summary()` of a model."""

from reportgen.models.glm.printout.summary import summary_text

__all__ = ["summary_text"]
