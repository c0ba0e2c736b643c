# conda env create -f environment.yml && conda activate latentext
# The README's commands then work without ./run. docs/install.md says how to choose torch's build.
name: latentext
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev,dvc,explorer]
