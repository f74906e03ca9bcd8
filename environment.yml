# In this folder: conda env create -f environment.yml && conda activate irkit && irkit lab
name: irkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12 # Binder reads only an exact version.
  - beautifulsoup4>=4.13
  - ipywidgets>=8.1
  - jupyterlab>=4.3.3
  - matplotlib-base>=3.8
  - nbconvert-core>=7.16.6
  - numpy>=2.0
  - pygraphviz>=2 # Unpinned, conda can choose 1.14.
  - python-graphviz>=0.20
  - pip
  - pip:
      - . # irkit with its lessons, and filecheck
