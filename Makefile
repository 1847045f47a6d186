# Each target does its own set-up, given a C++20 compiler, make and Python. The build is CMake's.
#
#   make             the library and the command, in build/
#   make demo        hashes real files with them; FOLDER=... picks which
#   make test        builds and runs the tests
#   make test-built  runs the tests that are already built, with no network
#   make test-gpu    the same, and fails unless the GPU runs them too
#   make dist        the files of a release, in dist/; PARTS=... picks which. Needs micromamba

PYTHON ?= python3
BUILD ?= build
FOLDER ?= /usr/include
CMAKE_FLAGS ?=
TEST_FLAGS ?=

# CUDA is compiled for the GPUs that are here, if nvcc and the library support them. Otherwise it
# is compiled for the oldest architecture, whose PTX the driver can compile for any later one.
PRESENT = $(subst .,,$(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2> /dev/null))
SUPPORTED = $(filter-out 5% 6% 70 72,$(subst sm_,,$(shell nvcc --list-gpu-code 2> /dev/null)))
EMPTY :=
CUDAARCHS ?= $(subst $(EMPTY) ,;,$(or $(sort $(filter $(SUPPORTED),$(PRESENT))),75))

VENV := $(CURDIR)/.venv
PIP := "$(VENV)/bin/python" -m pip --quiet --disable-pip-version-check
CMAKE := "$(VENV)/bin/cmake"
CONFIGURE = $(CMAKE) -S . -B $(BUILD) -G Ninja -DCMAKE_MAKE_PROGRAM="$(VENV)/bin/ninja" \
  --no-warn-unused-cli -DCMAKE_CUDA_ARCHITECTURES="$(CUDAARCHS)"
COMPILE = $(CMAKE) --build $(BUILD) $(filter -j%,$(MAKEFLAGS))
SUM := $(BUILD)/manylane sum

# Ninja and CTest do the parallel work. Ninja cannot use the jobserver of make before 4.4.
.NOTPARALLEL:
unexport MAKEFLAGS

.PHONY: all demo test test-programs test-built test-gpu dist clean

all: .venv/has-cmake
	$(CONFIGURE) $(CMAKE_FLAGS)
	$(COMPILE) --target installable

demo: all
	$(BUILD)/manylane info
	$(SUM) --tag -a lsh-512-256 README.md LICENSE
	$(SUM) -r --links keep "$(FOLDER)" > $(BUILD)/demo.sha3
	@head -n 3 $(BUILD)/demo.sha3
	$(SUM) --check --quiet $(BUILD)/demo.sha3
	@echo "Hashed and checked $$(wc -l < $(BUILD)/demo.sha3) files. The command is $(BUILD)/manylane."

test: test-programs test-built

test-programs: .venv/has-test
	$(CONFIGURE) -DMANYLANE_TESTS=ON -DMANYLANE_PYTHON=ON -DPython_EXECUTABLE="$(VENV)/bin/python" \
	  $(CMAKE_FLAGS)
	$(COMPILE)

# CTest counts processes, so count.py has the last word, on the cases inside them.
test-gpu: DEMANDED = cuda
test-built test-gpu:
	@rm -rf $(BUILD)/reports
	@export PYTHON="$(PYTHON)" MANYLANE_EXPECT_BACKENDS="$(DEMANDED) $$MANYLANE_EXPECT_BACKENDS"; \
	if [ -e .venv/has-test ]; then PYTHON="$(VENV)/bin/python" PATH="$(VENV)/bin:$$PATH"; fi; \
	ctest --test-dir $(BUILD) -j "$$(nproc)" --output-on-failure --output-junit reports/ctest.xml \
	  $(TEST_FLAGS) < /dev/null; \
	"$$PYTHON" tests/count.py $(BUILD)

dist: .venv/has-dist
	PATH="$(VENV)/bin:$$PATH" "$(VENV)/bin/python" tools/dist.py $(if $(PARTS),--parts $(PARTS))

clean:
	rm -rf $(BUILD)

.venv/has-cmake:
	$(PYTHON) -m venv .venv
	$(PIP) install "pip>=25.1" "cmake>=3.25" ninja
	@touch $@

# A dependency group of pyproject.toml.
.venv/has-%: pyproject.toml .venv/has-cmake
	$(PIP) install --group $*
	@touch $@
