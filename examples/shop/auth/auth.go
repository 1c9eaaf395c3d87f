// Package auth tells who is calling.
package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
)

// User is someone with a session.
type User struct {
	Name  string
	Admin bool
}

// Sessions holds the signed-in users by token.
type Sessions map[string]User

// User gives the user behind a request, or the zero User.
func (s Sessions) User(r *http.Request) User {
	return s[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

// Check reports whether the request comes from a signed-in user.
func Check(s Sessions, r *http.Request) bool {
	return s.User(r).Name != ""
}

// CanDelete reports whether the user may delete orders.
func CanDelete(u User) bool {
	return u.Admin
}

// Sign gives the payment provider's signature of a body.
func Sign(secret, body []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

// ValidSignature reports whether the payment provider sent the body.
func ValidSignature(secret, body []byte, signature string) bool {
	return hmac.Equal([]byte(Sign(secret, body)), []byte(signature))
}
