# conda env create -f environment.yml && conda activate estimation-workshop && make test VENV=
name: estimation-workshop
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - make
  - pip
  - ipywidgets>=8.1
  - matplotlib-base>=3.10
  - myst-nb>=1.3
  - nbgrader>=0.9.5
  - nbval>=0.11
  - numpy>=2.1.3
  - pandas>=2.2.3
  - pyarrow>=18.1
  - scipy>=1.16.3
  # The workshop itself, and the rest of what pyproject.toml lists.
  - pip:
      - --editable .[test]
