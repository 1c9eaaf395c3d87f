package workspace

import (
	"os"
	"path/filepath"
	"time"
)

// AuditFile names the one file that is a record and not scratch. In a folder
// directly below Home it is never dropped.
const AuditFile = "audit.jsonl"

// maxIdle is how long an unused checkout's scratch space is kept.
const maxIdle = 14 * 24 * time.Hour

// prune drops the space of checkouts that have long been idle, or are gone.
func prune(cache string, now time.Time) {
	homes, _ := os.ReadDir(cache)
	for _, home := range homes {
		dir := filepath.Join(cache, home.Name())
		info, err := home.Info()
		if err != nil || !home.IsDir() || now.Sub(info.ModTime()) < time.Hour {
			continue
		}
		origin, _ := os.ReadFile(filepath.Join(dir, "origin"))
		if _, err := os.Stat(string(origin)); err != nil || now.Sub(info.ModTime()) > maxIdle {
			dropScratch(dir)
		}
	}
}

// dropScratch leaves to a later run what cannot be removed now.
func dropScratch(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		path := filepath.Join(home, entry.Name())
		if _, err := os.Lstat(filepath.Join(path, AuditFile)); err != nil {
			_ = removeAll(path)
		}
	}
	_ = os.Remove(home) // it stays if it holds an audit
}
