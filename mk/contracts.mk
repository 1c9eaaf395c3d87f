# make bench-proxy: the contract proxy beside a bare reverse proxy.
BENCHES += bench-proxy

.PHONY: bench-proxy
bench-proxy:
	go test ./internal/contracts/proxy -run '^$$' -bench . -benchtime 2s
