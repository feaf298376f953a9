# rattler-build build -r packaging/conda -c conda-forge
context:
  llvm: "22"

package:
  name: polyloom
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DPOLYLOOM_LLVM=${{ llvm }}
    - ninja -C build install

requirements:
  build:
    - gxx_linux-64
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
  host:
    - llvmdev ${{ llvm }}.*
    - clang ${{ llvm }}.*
    - isl 0.26.*
    - gmp
    - zlib
  run:
    - clangxx ${{ llvm }}.*
    - libllvm${{ llvm }}
    - lld ${{ llvm }}.*
    - llvm-openmp
    - isl 0.26.*

tests:
  - script:
      # Another distribution's flang, if one is on PATH, cannot load this plugin.
      - POLYLOOM_FC=none polyloom doctor
      - polyloom-cc -O3 -Rpass=polyloom "$PREFIX/share/doc/polyloom/examples/matmul.c"
        -o matmul 2>&1 | grep 'optimized loop nest'
      - ./matmul

about:
  license: Apache-2.0 WITH LLVM-exception
  license_file: LICENSE
  summary: A polyhedral loop optimizer for LLVM
