// Package contracts judges a service's responses against a lock: the schemas it
// declared, the shapes it was seen to have, and the values that were pinned. It
// does no I/O.
package contracts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/org/verify-action/internal/textfile"
)

const (
	// Version is the lock's format version.
	Version = 1
	// MaxLock and MaxResponse are size limits in bytes.
	MaxLock     = 16 << 20
	MaxResponse = 1 << 20
)

// Lock is the content of verify.lock.json. Values of type any hold JSON, with
// numbers as json.Number.
type Lock struct {
	Version   int                  `json:"version"`
	Contracts map[string]*Contract `json:"contracts"`
}

// Contract is what one service is held to.
type Contract struct {
	// Tools is by MCP tool, and Routes by a key such as "GET /accounts/{id}".
	Tools  map[string]*Operation `json:"tools,omitempty"`
	Routes map[string]*Operation `json:"routes,omitempty"`
	// Components is what the routes' schemas refer to as "#/components".
	Components any `json:"components,omitempty"`
}

// Operation is what one tool or route is held to.
type Operation struct {
	// Schema is the one that the service declares. Shape is what all probes of the
	// operation had in common, written as a schema; it applies only without the other.
	Schema any   `json:"schema,omitempty"`
	Shape  any   `json:"shape,omitempty"`
	Pins   []Pin `json:"pins,omitempty"`
}

// Pin fixes values of the response to one call.
type Pin struct {
	Probe string `json:"probe"`
	// Target is a request's path and query. Args holds a tool's arguments, or a request's body.
	Target string         `json:"target,omitempty"`
	Args   any            `json:"args,omitempty"`
	Expect map[string]any `json:"expect"`
}

// ParseLock reads a lock. An error says what to do about it.
func ParseLock(data []byte) (*Lock, error) {
	if len(data) > MaxLock {
		return nil, fmt.Errorf("the lock is larger than the limit of %d MiB", MaxLock>>20)
	}
	text, err := textfile.Decode(data)
	var head struct{ Version int }
	if err == nil {
		err = json.Unmarshal([]byte(text), &head)
	}
	if head.Version > Version {
		return nil, fmt.Errorf("the lock has version %d, and this release reads up to %d; upgrade Verify", head.Version, Version)
	}
	var lock Lock
	if err == nil {
		decoder := newDecoder([]byte(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&lock)
	}
	if err == nil {
		err = lock.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the lock is damaged (%w); restore it from git, or run verify contract snapshot", err)
	}
	return &lock, nil
}

func (l *Lock) check() error {
	if l.Version != Version || l.Contracts == nil {
		return errors.New(`it lacks "version" or "contracts"`)
	}
	for name, c := range l.Contracts {
		if c == nil {
			return fmt.Errorf("contract %q is null", name)
		}
		for _, operations := range []map[string]*Operation{c.Tools, c.Routes} {
			for key, op := range operations {
				if op == nil || !isSchema(op.Schema) || !isSchema(op.Shape) {
					return fmt.Errorf("the entry of %q is not valid", key)
				}
			}
		}
	}
	return nil
}

func isSchema(value any) bool {
	switch value.(type) {
	case nil, bool, map[string]any:
		return true
	}
	return false
}

// Bytes gives the lock as it is stored. Equal locks give equal bytes.
func (l *Lock) Bytes() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(l)
	return out.Bytes(), err
}
