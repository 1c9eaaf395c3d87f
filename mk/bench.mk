# make bench-speed [CHECKOUT=dir] [ROWS='go-60 go-checkout']
BENCHES += bench-speed

.PHONY: bench-speed
bench-speed: $(TOOLS)/bin/deadcode
	go build -ldflags='-s -w' -o bin/verify ./cmd/verify
	PATH="$(TOOLS)/bin:$$PATH" go run ./internal/bench -verify bin/verify -checkout '$(CHECKOUT)' $(ROWS)

$(TOOLS)/bin/deadcode:
	GOBIN=$(TOOLS)/bin go install golang.org/x/tools/cmd/deadcode@v0.53.0
