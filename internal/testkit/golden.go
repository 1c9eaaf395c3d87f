package testkit

import (
	"os"
	"testing"
)

// Golden fails the test unless the file holds this content. With
// VERIFY_TEST_UPDATE set it writes the file instead.
func Golden(t testing.TB, file, content string) {
	t.Helper()
	if os.Getenv("VERIFY_TEST_UPDATE") != "" {
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(file); err != nil || string(stored) != content {
		t.Errorf("%s is out of date (%v); run this test with VERIFY_TEST_UPDATE=1, and read the diff", file, err)
	}
}
