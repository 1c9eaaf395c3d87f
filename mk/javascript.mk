# The runners and frameworks that the JavaScript tests run for real, and the linters of the JavaScript that we ship.
JS_TOOLS := mutation/javascript/testdata/tools
TEST_DEPS += $(JS_TOOLS)/node_modules/.package-lock.json
LINTS += lint-javascript

$(JS_TOOLS)/node_modules/.package-lock.json: $(JS_TOOLS)/package-lock.json
	cd $(JS_TOOLS) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

.PHONY: lint-javascript
lint-javascript: $(JS_TOOLS)/node_modules/.package-lock.json
	$(JS_TOOLS)/node_modules/.bin/oxlint --deny-warnings mutation/javascript/runtime examples/plugin
	$(JS_TOOLS)/node_modules/.bin/tsc -p mutation/javascript/runtime

# The rows js-vitest and js-stryker of bench-speed use these.
bench-speed: $(TOOLS)/stryker/node_modules

$(TOOLS)/stryker/node_modules:
	npm install --prefix $(@D) --ignore-scripts --no-save --no-package-lock --no-audit --no-fund --loglevel=error \
		@stryker-mutator/core@9 @stryker-mutator/vitest-runner@9 vitest@4
