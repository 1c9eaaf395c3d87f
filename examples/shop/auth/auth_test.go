package auth

import "testing"

func TestValidSignature(t *testing.T) {
	secret, body := []byte("secret"), []byte("7")
	if !ValidSignature(secret, body, Sign(secret, body)) {
		t.Error("a true signature was refused")
	}
	if ValidSignature(secret, body, "forged") {
		t.Error("a forged signature was accepted")
	}
}
