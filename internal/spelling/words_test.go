package spelling

import (
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"":                   "",
		"check":              "check",
		"parseJWTToken":      "parse jwt token",
		"auth.require_admin": "auth require admin",
		"sha256Sum":          "sha sum",
		"NewWireGuardPeer":   "new wireguard peer",
		"syncAdGuard":        "sync adguard",
		"requireGuard":       "require guard",
	} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
