# What builds the release wheels. The sysroot has the oldest C library that they are to run on.
channels: [conda-forge]
dependencies:
  - sysroot_linux-64=2.28
  - gcc_linux-64=14
  - gxx_linux-64=14
  - cuda-nvcc=12.9
  - cuda-cudart-static
  - cli11
  # C libraries, which the wheels bundle. build-libraries makes the others.
  - aom
  - dav1d-dev
  - giflib
  - lcms2
  - libdeflate
  - libjpeg-turbo
  - liblzma-devel
  - libpng
  - libwebp-base
  - zlib
  - zstd
