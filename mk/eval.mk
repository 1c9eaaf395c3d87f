# make eval AGENT='{provider: anthropic, model: NAME}' [VERIFIER=...] [BUDGET=...] [RUNS=3] [CASES=...]
# It calls a real model, so no other target runs it.
.PHONY: eval
eval:
	go build -ldflags='-s -w' -o bin/verify ./cmd/verify
	go run ./internal/eval '$(CURDIR)/bin/verify' bin/eval.jsonl
