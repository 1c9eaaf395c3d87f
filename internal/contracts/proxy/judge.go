package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/wire"
)

// The outcomes that are counted beside the verifier's own.
const (
	errorResult   contracts.Outcome = "error_result"
	quarantined   contracts.Outcome = "quarantined"
	skippedLarge  contracts.Outcome = "skipped_large"
	upstreamError contracts.Outcome = "upstream_error"
	verifierError contracts.Outcome = "verifier_error"
)

// count labels with the lock's names alone, so that callers cannot add series.
func (x *exchange) count(call contracts.Call, outcome contracts.Outcome) {
	name, op := x.contract.Find(call)
	if op == nil {
		name = "other"
	}
	x.calls.WithLabelValues(name, string(outcome)).Inc()
}

// giveUp counts the calls that will not be judged.
func (x *exchange) giveUp(outcome contracts.Outcome) {
	for _, call := range x.pending() {
		x.count(call, outcome)
	}
	x.route, x.waiting = nil, nil
}

// judge judges one call's output, and says why it is blocked, if it is.
func (x *exchange) judge(call contracts.Call, output []byte) (reason string) {
	defer func() {
		if failure := recover(); failure != nil {
			x.Log.Error("the verifier failed; the response went through", "error", failure)
			x.count(call, verifierError)
			reason = ""
		}
	}()
	verdict := x.contract.Verify(call, output)
	x.count(call, verdict.Outcome)
	name, _ := x.contract.Find(call)
	if !x.record(name, FromResponse, verdict) {
		return ""
	}
	return fmt.Sprintf("the response of %s breaks its contract: %s", name, verdict.Violations[0])
}

// record notes a verdict's violations, and reports whether it put the tool in quarantine.
func (x *exchange) record(name string, source Source, verdict contracts.Verdict) bool {
	if len(verdict.Violations) == 0 {
		return false
	}
	entry := Entry{Tool: name, Source: source, Reason: verdict.Violations[0].String(), Since: time.Now().UTC()}
	x.recent.add(Violation{entry, verdict.Outcome})
	x.Log.Warn("contract "+string(verdict.Outcome), "tool", name, "source", source, "reason", entry.Reason)
	if verdict.Outcome != contracts.Breaking || x.Observe {
		return false
	}
	x.saved(x.quarantine.add(entry))
	return true
}

func (x *exchange) saved(err error) {
	if err != nil {
		x.Log.Error("the quarantine could not be saved, and will not survive a restart", "error", err)
	}
}

// judgeMessages judges the awaited responses among the JSON-RPC messages in data.
// It gives the data to send in its place, or nil if that is to go through.
func (x *exchange) judgeMessages(data []byte) []byte {
	messages, texts, batch := wire.Messages(data)
	blocked := false
	for i, m := range messages {
		at := slices.IndexFunc(x.waiting, m.Answers)
		if at < 0 {
			continue
		}
		request := x.waiting[at]
		x.waiting = slices.Delete(x.waiting, at, at+1)
		if request.Method == wire.ListTools {
			x.sync(m)
		} else if output, failed := m.ToolOutput(); failed {
			x.count(request.Call(), errorResult)
		} else if reason := x.judge(request.Call(), output); reason != "" {
			texts[i], blocked = rpcError(m.ID, reason), true
		}
	}
	if !blocked {
		return nil
	}
	return joinMessages(texts, batch)
}

// sync brings the schema bucket in line with a tools/list response. It leaves the
// response bucket alone: an unchanged schema says nothing of the values.
func (x *exchange) sync(reply wire.Message) {
	schemas, _ := reply.Tools()
	for name, schema := range schemas {
		if !x.record(name, FromSchema, x.contract.VerifySchema(name, schema)) && !x.Observe {
			_, err := x.quarantine.release(func(e Entry) bool { return e.Tool == name && e.Source == FromSchema })
			x.saved(err)
		}
	}
}

// judgeBody judges a whole response. It gives the status and the body to send in
// its place, or nil if that is to go through.
func (x *exchange) judgeBody(status int, body []byte) (int, []byte) {
	if x.route == nil && json.Valid(body) {
		replaced := x.judgeMessages(body)
		x.giveUp(upstreamError)
		return status, replaced
	}
	for _, call := range x.pending() {
		if reason := x.judge(call, body); reason != "" {
			return x.refusal(http.StatusBadGateway, reason)
		}
	}
	return status, nil
}
