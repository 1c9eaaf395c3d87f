package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/policy"
)

// Answer is how a service answered one probe.
type Answer struct {
	// Body is the response, or for a tool the JSON that its result carries.
	Body []byte
	// Refusal describes an error result, which is not judged.
	Refusal string
	// Failure says why there was no answer.
	Failure string
}

// Judge judges the answer to a probe. With no answer, or an error result, it is unverified.
func (a Answer) Judge(contract *contracts.Contract, p policy.Probe) contracts.Verdict {
	switch {
	case a.Failure != "":
		return contracts.Verdict{Outcome: contracts.Unverified, Why: a.Failure}
	case a.Refusal != "":
		return contracts.Verdict{Outcome: contracts.Unverified, Why: "an error result is not judged, and " + a.Refusal}
	}
	return contract.Verify(Call(p), a.Body)
}

// Call gives the call that a probe makes.
func Call(p policy.Probe) contracts.Call {
	if p.Tool != "" {
		args, _ := contracts.Decode([]byte(p.Args)) // none is nil
		return contracts.Call{Tool: p.Tool, Args: args}
	}
	method, target := p.Request()
	body, _ := contracts.Decode([]byte(p.Body))
	return contracts.Call{Method: method, Target: target, Args: body}
}

// Expect gives a probe's pins.
func Expect(p policy.Probe) map[string]any {
	value, _ := contracts.Decode([]byte(p.Expect)) // none is nil
	expect, _ := value.(map[string]any)
	return expect
}

// Run starts the service in dir, gives the answer to each probe in order, and
// stops the service.
func Run(ctx context.Context, dir string, env []string, c policy.Contract) []Answer {
	answers := make([]Answer, len(c.Probes))
	s, err := start(ctx, dir, env, c)
	if err == nil {
		defer s.stop()
	}
	for i, p := range c.Probes {
		if err != nil {
			answers[i].Failure = err.Error()
		} else {
			answers[i] = s.ask(ctx, p)
		}
	}
	return answers
}

// Snapshot starts the service in dir and records its contract.
func Snapshot(ctx context.Context, dir string, env []string, c policy.Contract) (*contracts.Contract, error) {
	s, err := start(ctx, dir, env, c)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	var samples []contracts.Sample
	for _, p := range c.Probes {
		answer := s.ask(ctx, p)
		if why := answer.Failure + answer.Refusal; why != "" {
			return nil, fmt.Errorf("probe %s: %s", p.Name.Text, why)
		}
		samples = append(samples, contracts.Sample{Probe: p.Name.Text, Call: Call(p), Body: answer.Body, Expect: Expect(p)})
	}
	contract := &contracts.Contract{}
	if err := errors.Join(s.declareRoutes(ctx, dir, c, contract), s.declareTools(ctx, contract)); err != nil {
		return nil, err
	}
	return contract, contract.Record(samples)
}

func (s *service) ask(ctx context.Context, p policy.Probe) Answer {
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("the service did not answer within %s; mend it, or raise timeout", s.timeout))
	defer cancel()
	var answer Answer
	var err error
	if p.Tool != "" {
		answer, err = s.callTool(ctx, p)
	} else {
		method, target := p.Request()
		answer.Body, err = s.fetch(ctx, request{method, target, p.Headers, string(p.Body)}, contracts.MaxResponse)
	}
	switch status := (statusError{}); {
	case errors.As(err, &status):
		return Answer{Refusal: status.Error()}
	case err != nil && ctx.Err() != nil:
		return Answer{Failure: context.Cause(ctx).Error()}
	case err != nil:
		return Answer{Failure: strings.ReplaceAll(err.Error(), s.address, "127.0.0.1:$PORT")}
	}
	return answer
}

type request struct {
	method, target string
	headers        map[string]string
	body           string
}

// statusError is a response whose status is no success.
type statusError struct{ status, body string }

func (e statusError) Error() string { return fmt.Sprintf("it answered %s: %q", e.status, e.body) }

// send gives a successful response, whose body the caller closes.
func (s *service) send(ctx context.Context, r request) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, "http://"+s.address+r.target, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json, text/event-stream")
	if r.body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	for name, value := range r.headers {
		req.Header.Set(name, value)
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("the service closed the connection with no answer: %w", err)
	}
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		excerpt, _ := io.ReadAll(io.LimitReader(resp.Body, 200)) // the status says enough
		return nil, statusError{resp.Status, strings.TrimSpace(string(excerpt))}
	}
	return resp, nil
}

func (s *service) fetch(ctx context.Context, r request, limit int) ([]byte, error) {
	resp, err := s.send(ctx, r)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return readAll(resp.Body, limit)
}

func readAll(body io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("the service closed the connection in the middle of its answer: %w", err)
	}
	if len(data) > limit {
		return nil, tooLarge(limit)
	}
	return data, nil
}

func tooLarge(limit int) error {
	return fmt.Errorf("the answer is larger than the limit of %d MiB", limit>>20)
}
