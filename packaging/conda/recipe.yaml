# rattler-build build --experimental --recipe packaging/conda --channel conda-forge
context:
  version: ${{ load_from_file("../../VERSION") | trim }}

package:
  name: cudatrace
  version: ${{ version }}

source:
  path: ../..

build:
  script: CONDA_LIBRARIES=$PREFIX $PYTHON -m pip install --no-deps --no-build-isolation .

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - make
  host:
    - python
    - pip
    - hatchling
    - cuda-cudart-dev_${{ target_platform }}
    - elfutils
    - jansson
    - lz4-c
    - nettle
    - zlib
    - zstd
  run:
    - python
  ignore_run_exports:
    by_name: [cuda-cudart, cuda-version]

tests:
  - script:
      - cudatrace -q -o true.trace true
      - cudatrace report --json true.trace | grep '"complete":.true'
      - python -m cudatrace --version
      - python -c "import cudatrace; assert cudatrace.report().json['complete']"

about:
  summary: Says which CUDA libraries a program really loaded, whose they are, and why
  license: MIT
  license_file: LICENSE
