# pyproject.toml is the one list of dependencies.
name: rsa-book
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip: ["--editable ."]
