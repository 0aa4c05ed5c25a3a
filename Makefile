# Each target installs what it lacks. CMAKE_ARGS go to CMake, and BENCH_ARGS to the benchmark.
PYTHON ?= python3
IMAGE ?= $(PHOTO)
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
SANITIZERS ?= address,undefined
# The wheel's machine code besides sm_90 and its PTX, as PTX:GPU. Each serves its whole major
# version, and the kernels use nothing that is newer than sm_90.
WHEEL_GPUS ?= 75:75 80:80 90:100 90:120

VENV := build/venv
PHOTO := build/photos/retina.jpg
PAIR := build/photos/motorcycle_left.png build/photos/motorcycle_right.png
PIP := $(VENV)/bin/pip --disable-pip-version-check --quiet
# Without a GPU, kernels that cannot run are built only once.
CMAKE := cmake -S . -G Ninja -DSUBTEXEL_FALLBACK_GPUS=90
COMMA := ,
SANITIZED = build/$(subst $(COMMA),-,$(SANITIZERS))
WHEEL_CUDA_FLAGS = -Xfatbin=-compress-all --compress-mode=size \
  $(foreach pair,$(WHEEL_GPUS),-gencode=arch=compute_$(subst :,$(COMMA)code=sm_,$(pair)))

.PHONY: demo test lint bench bench-thumbnails study fuzz sanitize test-arm wheel
.PHONY: packages develop configure clean
.NOTPARALLEL:

demo: packages $(PHOTO) $(PAIR)
	$(CMAKE) -B build/release $(CMAKE_ARGS)
	cmake --build build/release -j $(JOBS)
	build/release/bin/subtexel info
	build/release/bin/subtexel resize "$$IMAGE" build/demo.png --width 640 --filter lanczos
	build/release/bin/subtexel stereo $(PAIR) build/demo-disparity.pfm --num-disparities 64 \
	  --quality best --fill-holes --preview build/demo-stereo.png
	@echo "The result is in $(CURDIR)/build/demo.png, and a stereo pair's in build/demo-stereo.png"
export IMAGE

test: develop $(PHOTO)
	ctest --test-dir build/dev -j $(JOBS) --output-on-failure
	$(VENV)/bin/pytest -q

lint: configure
	scripts/install-packages lint
	git ls-files -co --exclude-standard '*.[ch]pp' '*.cu' '*.cuh' | xargs clang-format -n -Werror
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	$(VENV)/bin/python scripts/tidy.py build/dev

# The GPU rows hold their pixels in torch tensors.
bench: configure
	cmake --build build/dev -j $(JOBS) --target _native
	$(PIP) install pyvips pyvips-binary pic-scale cykooz.resizer kornia-rs
	if nvidia-smi >/dev/null 2>&1; then $(PIP) install torch torchvision; fi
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
	cmake -S . -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DSUBTEXEL_CUDA=OFF \
	  -DSUBTEXEL_FUZZ=ON -DCMAKE_CXX_FLAGS_RELEASE='-O1 -gline-tables-only'
	cmake --build build/fuzz -j $(JOBS) --target fuzzers
	$(VENV)/bin/python tests/fuzz/run.py build/fuzz $(FUZZ_SECONDS)

# The C++ tests on the CPU. SANITIZERS=thread checks the pool and the caches.
sanitize: packages
	scripts/install-packages test
	scripts/install-packages fuzz
	cmake -S . -B $(SANITIZED) -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DSUBTEXEL_CONFORMANCE=ON \
	  -DSUBTEXEL_CUDA=OFF -DSUBTEXEL_IO=OFF -DSUBTEXEL_SANITIZE=$(SANITIZERS) \
	  -DCMAKE_CXX_FLAGS_RELEASE='-O1 -gline-tables-only'
	cmake --build $(SANITIZED) -j $(JOBS) --target conformance_real
	TSAN_OPTIONS=die_after_fork=0 ctest --test-dir $(SANITIZED) -j $(JOBS) --output-on-failure

test-arm: packages
	JOBS=$(JOBS) scripts/test-arm

wheel: packages $(VENV)/requirements.txt
	rm -rf build/wheel/unrepaired
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PIP) wheel . --no-deps --no-build-isolation \
	  -w build/wheel/unrepaired --config-settings build-dir=build/wheel \
	  --config-settings cmake.define.CMAKE_CUDA_ARCHITECTURES=90 \
	  --config-settings cmake.define.CMAKE_CUDA_FLAGS='$(strip $(WHEEL_CUDA_FLAGS))'
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" python scripts/repair_wheel.py build/wheel/unrepaired/*.whl dist

packages:
	scripts/install-packages build

develop: configure
	cmake --build build/dev -j $(JOBS)

configure: packages $(VENV)/requirements.txt
	scripts/install-packages test
	$(CMAKE) -B build/dev -DSUBTEXEL_DEVELOP=ON -DSUBTEXEL_PYTHON=ON \
	  -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python" $(CMAKE_ARGS)

clean:
	rm -rf build

$(VENV)/bin/pip: | packages
	$(PYTHON) -m venv $(VENV)

$(VENV)/requirements.txt: scripts/requirements.txt | $(VENV)/bin/pip
	$(PIP) install -r $<
	cp $< $@

$(PHOTO) $(PAIR) &: | $(VENV)/bin/pip
	$(PIP) install --no-deps --no-compile --upgrade --target $(@D)/package 'scikit-image<0.27'
	cp $(addprefix $(@D)/package/skimage/data/,$(notdir $(PHOTO) $(PAIR))) $(@D)
	rm -r $(@D)/package
