package disk

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTrimDeletesTheLeastRecentlyUsedAndNothingInUse(t *testing.T) {
	const mib = 1 << 20
	folders, repo := New(t.TempDir()), Repo{Installation: 1, Name: "o/r"}
	leases := map[string]Lease{}
	for name, age := range map[string]time.Duration{"busy": 30 * 24 * time.Hour, "idle": 8 * 24 * time.Hour, "older": 2 * time.Hour, "newer": time.Hour} {
		lease, err := folders.Take(repo, name)
		if err == nil {
			err = os.WriteFile(filepath.Join(lease.Change, "file"), make([]byte, mib), 0o600)
		}
		if then := time.Now().Add(-age); err != nil || os.Chtimes(lease.Change, then, then) != nil {
			t.Fatal(err)
		}
		if leases[name] = lease; name != "busy" {
			lease.Release()
		}
	}
	trim := func(limit int64, want string) {
		t.Helper()
		size, err := folders.Trim(limit)
		entries, _ := os.ReadDir(filepath.Dir(leases["busy"].Change))
		var got string
		for _, entry := range entries {
			got += entry.Name() + " "
		}
		if err != nil || got != want || size/mib != int64(len(entries)) {
			t.Errorf("Trim(%d) left %q in %d bytes, %v; want %q", limit, got, size, err, want)
		}
	}
	trim(100*mib, "busy newer older ")
	trim(3*mib, "busy newer ")
	trim(0, "busy ")
	if gone, err := folders.DropInstallation(1); gone || err != nil {
		t.Errorf("an installation in use was deleted: %v", err)
	}
	leases["busy"].Release()
	trim(0, "")
}
