# conda env create -f environment.yml, from this folder
name: neuroservo
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.13
  - bokeh>=3.9
  - h5netcdf>=1.8
  - h5py>=3.16
  - imagecodecs>=2026.3
  - ipywidgets>=8.1
  - jax>=0.10
  - jupyterlab>=4.6
  - keras>=3.15
  - linkify-it-py<3,>=2
  - matplotlib-base>=3.10
  - nbformat>=5.10
  - numba>=0.68
  - numpy>=2.4
  - pandas>=3.0
  - panel>=1.9
  - pillow>=12.3
  - platformdirs>=4
  - pydantic>=2.12
  - pyyaml>=6
  - scikit-learn>=1.9
  - scipy>=1.17
  - tifffile>=2026.3
  - xarray>=2026.9
  - pip
  - pip:
      # This also brings pi-heif, panel-material-ui and python-calamine, which conda-forge lacks or has too old.
      - -e .
