package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/verify-action/internal/policy"
)

func TestBadAgentsAndBudgets(t *testing.T) {
	for text, want := range map[string]string{
		"agents: {builder: {}}":                                                 `needs "command"`,
		"agents: {builder: {command: [a], provider: openai}}":                   "not both",
		"agents: {builder: {command: [a], model: m}}":                           "are for a provider",
		"agents: {verifier: {provider: antropic, model: m}}":                    `did you mean "anthropic"`,
		"agents: {verifier: {provider: openai}}":                                `needs "model"`,
		"agents: {verifier: {provider: openai, model: m, base_url: somewhere}}": "not an http or https address",
		"agents: {verifier: {command: [a]}, panel: {size: 3}}":                  `needs "members"`,
		"agents: {panel: {members: [{command: [a]}], quorum: 2}}":               "can never be met",
		"agents: {panel: {members: [{command: [a]}], threshold: {edit: 50}}}":   "at most 1",
		"loop: {max_rounds: -1}":                                                "cannot be negative",
		"loop: {max_tokens: 0}":                                                 "not above 0",
	} {
		if _, err := policy.Parse("p.yml", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestWhoSitsOnThePanel(t *testing.T) {
	for text, want := range map[string]string{
		"{verifier: {command: [a]}}":               "",
		"{verifier: {provider: openai, model: v}}": "v",
		"{panel: {size: 3, members: [{provider: openai, model: a}, {provider: anthropic, model: b}]}}": "aba",
	} {
		p, err := policy.Parse("p.yml", []byte("agents: "+text))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if panel := p.Agents.PreAction(); panel != nil {
			for _, member := range panel.Members {
				got += member.Model
			}
		}
		if got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
