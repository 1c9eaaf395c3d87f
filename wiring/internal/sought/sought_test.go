package sought

import "testing"

func TestADefaultExportIsNotSoughtByThatWord(t *testing.T) {
	if text := "falls back to default, as checkAccess does"; Names(text, "access.default") || !Names(text, "access.checkAccess") {
		t.Error("only the guard with a name of its own is sought")
	}
}

func TestAPathDoesNotSeekTheGuardThatItIsNamedLike(t *testing.T) {
	if Names("/api/firewall", "rpc.firewall") || !Names("// firewall", "rpc.firewall") {
		t.Error("only code is sought")
	}
}

func TestALetterSeeksNoGuard(t *testing.T) {
	if Names("a == 1 and c == 2", "permission.CheckAny.c") {
		t.Error("a variable of one letter is no name to look for")
	}
}
