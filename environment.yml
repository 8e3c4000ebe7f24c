# Python with the Pango library, which WeasyPrint needs to lay out PDFs. In a clone of this repository:
#   conda env create -f environment.yml && conda activate reportgen
name: reportgen
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pango
  - pip
  - pip:
      - .
