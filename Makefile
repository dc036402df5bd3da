# Each target installs what it lacks, then hands over to CMake's presets.

INSTALL := tools/install-packages
VENV := build/venv
PYTHON := PYTHONPATH=tests $(VENV)/bin/python
PYTEST = MIDGE=$(CURDIR)/$(COMMAND) $(PYTHON) -m pytest --numprocesses auto
CMAKE_OPTIONS ?=

.PHONY: all sanitize sanitized-command demo test test-full browser lint docs figures clean
.NOTPARALLEL:

all:
	@$(INSTALL) build
	cmake --preset release --log-level WARNING $(CMAKE_OPTIONS)
	cmake --build --preset release

sanitize:
	@$(INSTALL) build test
	cmake --preset sanitize --log-level WARNING $(CMAKE_OPTIONS)
	cmake --build --preset sanitize

demo: all $(VENV)/has-numpy
	@$(INSTALL) arm demo
	$(PYTHON) examples/demo/demo.py --midge build/midge

test: all sanitize $(VENV)/has-all
	@$(INSTALL) arm riscv demo
	ctest --preset sanitize
	$(PYTEST) $(PYTEST_OPTIONS)

COMMAND = build/midge
test: PYTEST_OPTIONS ?= -m "not slow" --seeds 3
test-full: PYTEST_OPTIONS =
test-full: COMMAND = build/sanitize/midge
test-full: browser sanitized-command test

sanitized-command: sanitize
	cmake --build --preset sanitize --target midge_command

browser:
	@$(INSTALL) browser

lint: $(VENV)/has-all
	@$(INSTALL) build test arm lint
	cmake --preset sanitize --log-level WARNING $(CMAKE_OPTIONS)
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" tools/lint

# Rewrites docs/operators.md.
docs: all sanitize $(VENV)/has-all
	@$(INSTALL) arm
	$(PYTHON) -m tools.operator_page

# Rewrites the tables of docs/performance.md, and the figures that the tests hold the code to.
figures: all $(VENV)/has-all
	@$(INSTALL) arm riscv
	$(PYTHON) -m tools.figures

clean:
	rm -rf build

$(VENV)/bin/pip:
	@$(INSTALL) python
	python3 -m venv $(VENV)

$(VENV)/has-numpy: requirements-dev.txt | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --constraint requirements-dev.txt numpy
	@touch $@

$(VENV)/has-all: requirements-dev.txt | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --requirement requirements-dev.txt
	@touch $@
