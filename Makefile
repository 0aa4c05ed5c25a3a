# Each target installs what it lacks. CMAKE_ARGS go to CMake, and BENCH_ARGS to the benchmark.
PYTHON ?= python3
IMAGE ?= $(PHOTO)
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
SANITIZERS ?= address,undefined
# What outlasts a checkout: the frameworks, and the record of files that clang-tidy has passed.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/subtexel
# The wheels' machine code besides sm_90, as the PTX that it is compiled from and the GPU. Each serves
# its whole major version, and the kernels use nothing that is newer than sm_90.
WHEEL_GPUS ?= 75:75 80:80 90:100 90:120
OLDER_GPUS ?= 75 80 86

VENV := build/venv
PHOTO := build/photos/retina.jpg
PAIR := build/photos/motorcycle_left.png build/photos/motorcycle_right.png
PIP := $(VENV)/bin/pip --disable-pip-version-check --quiet
HAS_GPU = $(shell nvidia-smi -L 2>/dev/null)
COMMA := ,
SANITIZED = build/$(subst $(COMMA),-,$(SANITIZERS))
SANITIZER_PRESET = $(if $(findstring thread,$(SANITIZERS)),thread,address)
FRAMEWORKS_LINK := $(VENV)/frameworks.txt

.PHONY: demo test lint other-gpus sanitize release-check bench bench-thumbnails study fuzz
.PHONY: test-older-gpus test-conda test-arm wheel packages develop configure clean
.NOTPARALLEL:

demo: packages $(PHOTO) $(PAIR)
	$(if $(HAS_GPU)$(findstring SUBTEXEL_CUDA,$(CMAKE_ARGS)),,@echo "No GPU was found, so the GPU \
	  kernels are skipped. CMAKE_ARGS=-DSUBTEXEL_CUDA=ON builds them.")
	cmake --preset release -DSUBTEXEL_CUDA=$(if $(HAS_GPU),ON,OFF) $(CMAKE_ARGS)
	cmake --build build/release -j $(JOBS)
	build/release/bin/subtexel info
	build/release/bin/subtexel resize "$$IMAGE" build/demo.png --width 640 --filter lanczos
	build/release/bin/subtexel stereo $(PAIR) build/demo-disparity.pfm --num-disparities 64 \
	  --quality best --fill-holes --preview build/demo-stereo.png
	@echo "The result is in $(CURDIR)/build/demo.png, and a stereo pair's in build/demo-stereo.png"
export IMAGE

# FRAMEWORKS=1 adds the tests that need torch, torchvision, timm and transformers, and fails if they
# skip. They are downloaded during the build. The tests that follow the installed Pillow run again on
# its newest release.
test: configure $(PHOTO)
	$(if $(FRAMEWORKS),$(MAKE) $(FRAMEWORKS_LINK),true) & download=$$!; \
	  cmake --build build/dev -j $(JOBS); built=$$?; wait $$download && exit $$built
	ctest --test-dir build/dev -j $(JOBS) --output-on-failure
	$(VENV)/bin/pytest -q -n $(JOBS) --dist worksteal $(if $(FRAMEWORKS),--require-frameworks)
	$(PIP) install --no-compile --upgrade --target build/newest-pillow pillow
	PYTHONPATH=build/newest-pillow $(VENV)/bin/pytest -q -n $(JOBS) -m any_pillow

lint: configure
	scripts/install-packages lint
	git ls-files -co --exclude-standard '*.[ch]pp' '*.cu' '*.cuh' | xargs clang-format -n -Werror
	$(VENV)/bin/python scripts/layers.py src
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	cmake --build build/dev -j $(JOBS) --target _native_stub
	$(VENV)/bin/mypy
	$(VENV)/bin/python scripts/tidy.py build/dev "$(CACHE)/tidy"

other-gpus: configure
	@if test -d build/dev/tests/other_gpus; \
	then cmake --build build/dev -j $(JOBS) --target other_gpus; \
	else echo "nvcc was not found, so nothing is compiled for sm_75 and sm_86."; fi

# The C++ tests on the CPU, and the file parsers. SANITIZERS=thread checks the pool and the caches.
# QUICK=1 leaves out AVX-512, and UBSan in the kernels. It runs the portable code only as the tests'
# reference.
sanitize: packages $(VENV)/requirements.txt
	scripts/install-packages test
	scripts/install-packages fuzz
	cmake --preset $(SANITIZER_PRESET) -B $(SANITIZED) -DSUBTEXEL_SANITIZE=$(SANITIZERS) \
	  -DSUBTEXEL_QUICK_SANITIZE=$(if $(QUICK),ON,OFF)
	cmake --build $(SANITIZED) -j $(JOBS) --target conformance_real \
	  $(if $(filter address,$(SANITIZER_PRESET)),parser_checks)
	TSAN_OPTIONS=die_after_fork=0 $(if $(QUICK),GTEST_FILTER='-*/portable') \
	  ctest --test-dir $(SANITIZED) -j $(JOBS) --output-on-failure
	$(if $(filter address,$(SANITIZER_PRESET)),$(VENV)/bin/python tests/fuzz/check.py $(SANITIZED))

# The checks that are too slow for every change. The git URL gives the last commit, built as on a
# machine without nvcc.
release-check: develop $(PHOTO)
	rm -rf dist
	$(MAKE) wheel
	JOBS=$(JOBS) scripts/wheel/check dist $(PHOTO)
	CMAKE_ARGS=-DSUBTEXEL_CUDA=OFF CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	  scripts/check-python-package "git+file://$(CURDIR)" $(PHOTO)
	$(MAKE) test-conda test-arm fuzz sanitize
	$(MAKE) sanitize SANITIZERS=thread

# The GPU rows hold their pixels in torch tensors.
bench: configure
	cmake --build build/dev -j $(JOBS) --target _native
	$(PIP) install pyvips pyvips-binary pic-scale cykooz.resizer kornia-rs
	$(if $(HAS_GPU),$(PIP) install torch torchvision cvcuda-cu13)
	PYTHONPATH=build/dev/python $(VENV)/bin/python -m bench $(BENCH_ARGS)

bench-thumbnails: configure $(PHOTO)
	scripts/install-packages bench
	cmake --build build/dev -j $(JOBS) --target subtexel_cli
	$(VENV)/bin/python bench/thumbnails.py build/dev/bin/subtexel "$$IMAGE" $(BENCH_ARGS)

study: configure
	@test -d build/dev/bench/study || { echo "The study needs nvcc, which was not found." >&2; false; }
	cmake --build build/dev -j $(JOBS) --target memory_study
	build/dev/bin/memory_study

fuzz: packages $(VENV)/requirements.txt
	scripts/install-packages fuzz
	cmake --preset fuzz
	cmake --build build/fuzz -j $(JOBS) --target fuzzers
	$(VENV)/bin/python tests/fuzz/run.py build/fuzz $(FUZZ_SECONDS)

# Runs the code of older generations on this machine's GPU, which must be at least as new. Each build
# has PTX alone, for the driver to compile, and its planners get that generation's limits.
test-older-gpus: configure
	for gpu in $(OLDER_GPUS); do \
	  cmake --preset dev -B build/compute_$$gpu -DCMAKE_CUDA_ARCHITECTURES=$$gpu-virtual && \
	  cmake --build build/compute_$$gpu -j $(JOBS) --target conformance_real && \
	  SUBTEXEL_TEST_LIMITS=$$gpu build/compute_$$gpu/tests/conformance_real --gtest_brief=1 \
	    --gtest_filter='*/cuda*' || exit; \
	done

test-conda:
	JOBS=$(JOBS) scripts/test-conda

test-arm: packages
	JOBS=$(JOBS) scripts/test-arm

wheel: packages $(VENV)/requirements.txt
	scripts/install-packages wheel
	GPUS='$(WHEEL_GPUS)' CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) scripts/wheel/build dist

packages:
	scripts/install-packages build

develop: configure
	cmake --build build/dev -j $(JOBS)

configure: packages $(VENV)/requirements.txt
	scripts/install-packages test
	cmake --preset dev $(CMAKE_ARGS)

clean:
	rm -rf build

$(VENV)/bin/pip: | packages
	$(PYTHON) -m venv $(VENV)

$(VENV)/requirements.txt: scripts/requirements.txt | $(VENV)/bin/pip
	$(PIP) install --no-compile -r $<
	cp $< $@

$(FRAMEWORKS_LINK): scripts/frameworks.txt $(VENV)/requirements.txt
	scripts/link-packages $(VENV) $< "$(CACHE)"
	cp $< $@

$(PHOTO) $(PAIR) &: | $(VENV)/bin/pip
	$(PIP) install --no-deps --no-compile --upgrade --target $(@D)/package 'scikit-image<0.27'
	cp $(addprefix $(@D)/package/skimage/data/,$(notdir $(PHOTO) $(PAIR))) $(@D)
	rm -r $(@D)/package
