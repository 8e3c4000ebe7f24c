"""TeX maths: read once into checked MathML, then set as HTML, as a drawing or as a Word equation."""
