# The libraries that the Python tests run for real, and the linters of the Python that we ship.
TEST_DEPS += $(TOOLS)/python/installed
LINTS += lint-python

$(TOOLS)/python/installed: mutation/python/testdata/requirements.txt
	python3 -m venv $(TOOLS)/python
	$(TOOLS)/python/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

.PHONY: lint-python
lint-python: $(TOOLS)/python/installed
	$(TOOLS)/python/bin/ruff check --config mutation/python/runtime/pyproject.toml mutation/python/runtime examples/agent
	$(TOOLS)/python/bin/ruff format --check --config mutation/python/runtime/pyproject.toml mutation/python/runtime examples/agent
	cd mutation/python/runtime && $(TOOLS)/python/bin/mypy .
	cd examples/agent && $(TOOLS)/python/bin/mypy --strict .

# The Python rows of bench-speed use these libraries, and mutmut.
bench-speed: $(TOOLS)/python/bin/mutmut
bench-speed: export PATH := $(TOOLS)/python/bin:$(PATH)

$(TOOLS)/python/bin/mutmut: $(TOOLS)/python/installed
	$(TOOLS)/python/bin/pip install --quiet --disable-pip-version-check mutmut==3.10.0
	touch $@
