# pyproject.toml is the one list of dependencies.
name: rsa-book
channels: [conda-forge]
dependencies:
  - python=3.14  # as in .python-version
  - pip
  - pip: ["--editable ."]
