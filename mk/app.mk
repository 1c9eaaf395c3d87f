# make bench-app: the App's load run, on SQLite and with two processes on PostgreSQL.
BENCHES += bench-app

.PHONY: bench-app
bench-app:
	VERIFY_TEST_STRICT=1 go test ./cmd/app -run '^$$' -bench Load -benchtime 1x -timeout 30m
