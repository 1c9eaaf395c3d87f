package probe

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/textfile"
)

// declareRoutes takes the schemas of the contract's OpenAPI document. With none
// named it looks in the usual places, and does without.
func (s *service) declareRoutes(ctx context.Context, dir string, c policy.Contract, contract *contracts.Contract) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if c.OpenAPI != "" {
		if err := s.readOpenAPI(ctx, dir, c.OpenAPI, contract); err != nil {
			return fmt.Errorf("openapi %s: %w", c.OpenAPI, err)
		}
		return nil
	}
	if !slices.ContainsFunc(c.Probes, func(p policy.Probe) bool { return p.Tool == "" }) {
		return nil
	}
	for _, place := range []string{"/openapi.json", "/openapi.yaml", "openapi.json", "openapi.yaml", "openapi.yml"} {
		var found contracts.Contract
		if s.readOpenAPI(ctx, dir, place, &found) == nil {
			*contract = found
			break
		}
	}
	return nil
}

func (s *service) readOpenAPI(ctx context.Context, dir, place string, contract *contracts.Contract) error {
	var data []byte
	var err error
	if strings.HasPrefix(place, "/") {
		data, err = s.fetch(ctx, request{method: http.MethodGet, target: place}, contracts.MaxLock)
	} else {
		var text string
		text, err = textfile.Read(filepath.Join(dir, place), contracts.MaxLock)
		data = []byte(text)
	}
	if err != nil {
		return err
	}
	document, err := contracts.Decode(data)
	if err != nil {
		if document, err = decodeYAML(data); err != nil {
			return fmt.Errorf("it is neither JSON nor YAML: %w", err)
		}
	}
	return contract.Declare(document)
}

func decodeYAML(data []byte) (any, error) {
	var node yaml.Node
	if err := yaml.Unmarshal(data, &node); err != nil {
		return nil, err
	}
	text, err := policy.ToJSON(&node)
	if err != nil {
		return nil, err
	}
	return contracts.Decode(text)
}
