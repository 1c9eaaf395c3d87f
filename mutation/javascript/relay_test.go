package javascript_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestANoteSentWhileAnotherIsReadIsKept(t *testing.T) {
	const script = `
const fs = require('node:fs'), read = fs.readFileSync;
let meanwhile;
fs.readFileSync = (...args) => { const text = read(...args); meanwhile?.(); meanwhile = undefined; return text; };
const relay = require('./runtime/vitest-relay.cjs');
relay.send('host', 'done');
meanwhile = () => relay.send('host', 'fit');
process.stdout.write([1, 2, 3].map(() => relay.receive('host')).join());
`
	cmd := exec.CommandContext(t.Context(), "node", "-e", script)
	cmd.Env = append(os.Environ(), "VERIFY_JS_JOB="+filepath.Join(t.TempDir(), "job"))
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != "done,fit," {
		t.Errorf("got %q and %v", got, err)
	}
}
