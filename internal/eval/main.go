// Command eval runs "verify loop" with real agents on small planted cases, several
// times each, and judges each result by a test that no agent has seen. It is
// behind "make eval", and takes its settings from the environment:
//
//	AGENT     the builder, as the policy would give it
//	VERIFIER  the verifier (default: AGENT)
//	BUDGET    the policy's loop key (default: {max_rounds: 3, max_time: 10m})
//	RUNS      runs of each case (default: 3)
//	CASES     the cases to run (default: all)
package main

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/evidence"
)

//go:embed testdata/*.txtar
var cases embed.FS

// settings is what a record needs to be compared with another.
type settings struct {
	Builder  string `json:"builder"`
	Verifier string `json:"verifier"`
	Budget   string `json:"budget"`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := evaluate(ctx, os.Args[1:], os.Getenv, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func evaluate(ctx context.Context, args []string, getenv func(string) string, out io.Writer) (err error) {
	s := settings{Builder: getenv("AGENT"), Budget: cmp.Or(getenv("BUDGET"), "{max_rounds: 3, max_time: 10m}")}
	s.Verifier = cmp.Or(getenv("VERIFIER"), s.Builder)
	runs, _ := strconv.Atoi(cmp.Or(getenv("RUNS"), "3")) // what is no number gives 0
	if len(args) != 2 || s.Builder == "" || runs < 1 {
		return errors.New("run it as: make eval AGENT='{provider: anthropic, model: NAME}' [RUNS=3]")
	}
	verify, recordFile := args[0], args[1]
	records, err := os.OpenFile(recordFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	_, _ = fmt.Fprintf(out, "builder %s\nverifier %s\nbudget %s\n\n", s.Builder, s.Verifier, s.Budget)
	for name := range strings.FieldsSeq(cmp.Or(getenv("CASES"), "boundary clean unproven")) {
		var results []record
		for range runs {
			r, err := runCase(ctx, verify, name, s)
			if err == nil {
				err = json.NewEncoder(records).Encode(r)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			results = append(results, r)
		}
		_, _ = fmt.Fprintln(out, summary(name, results))
	}
	_, err = fmt.Fprintln(out, "\nEach run is recorded in", recordFile)
	return err
}

// summary gives the runs of one case in a line, with how much they vary.
func summary(name string, results []record) string {
	verdicts, patches := map[evidence.Verdict]int{}, map[string]bool{}
	var seconds []float64
	var tokens []int64
	var right, falselyGood int
	for _, r := range results {
		verdicts[r.Verdict]++
		patches[r.Patch] = true
		seconds, tokens = append(seconds, r.Spent.Seconds), append(tokens, r.Spent.Tokens)
		if r.Right {
			right++
		} else if r.Verdict.Good() {
			falselyGood++
		}
	}
	var ends []string
	for _, verdict := range slices.Sorted(maps.Keys(verdicts)) {
		ends = append(ends, fmt.Sprintf("%d %s", verdicts[verdict], verdict))
	}
	return fmt.Sprintf("%s: %s; code right in %d of %d, wrong but passed in %d; distinct patches %d; %.0f to %.0f s; %d to %d tokens",
		name, strings.Join(ends, ", "), right, len(results), falselyGood, len(patches),
		slices.Min(seconds), slices.Max(seconds), slices.Min(tokens), slices.Max(tokens))
}
