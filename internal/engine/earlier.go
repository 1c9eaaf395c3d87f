package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
)

// lastCheck is what a local check leaves for the next one of the same change.
type lastCheck struct {
	Base     string
	Criteria []evidence.Criterion
	// Drifted is set when a tag did not lead where it says.
	Drifted bool
}

func (c *Change) lastCheckFile() string { return filepath.Join(c.Home, "criteria.json") }

// KeepCriteria stores a report's criteria for LastCriteria. A failure only loses that memory.
func (c *Change) KeepCriteria(r *evidence.Report) {
	if len(r.Criteria) == 0 || r.Stop != nil {
		return
	}
	drifted := slices.ContainsFunc(r.Findings, func(f evidence.Finding) bool { return f.Rule == evidence.TagUnresolved })
	if data, err := json.Marshal(lastCheck{c.Base, r.Criteria, drifted}); err == nil {
		_ = os.WriteFile(c.lastCheckFile(), data, 0o600)
	}
}

// LastCriteria gives the criteria of the last check of these sources against this
// base, for criteria.Inputs.Earlier, unless they could not change what a tag means.
func (c *Change) LastCriteria(sources []criteria.Source) []evidence.Criterion {
	var last lastCheck
	if data, err := os.ReadFile(c.lastCheckFile()); err != nil || json.Unmarshal(data, &last) != nil || last.Base != c.Base {
		return nil
	}
	earlier := slices.DeleteFunc(last.Criteria, func(old evidence.Criterion) bool {
		return !slices.ContainsFunc(sources, func(s criteria.Source) bool { return s.Name == old.Source })
	})
	same := func(a, b evidence.Criterion) bool { return a.ID == b.ID && a.Hash == b.Hash }
	if !last.Drifted && slices.EqualFunc(earlier, criteria.List(sources), same) {
		return nil
	}
	return earlier
}
