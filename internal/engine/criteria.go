package engine

// reportCriteria adds the criteria, with their findings, evidence and gaps, to
// the report. It is called also when the lab did not run, or failed.
func (k *check) reportCriteria() {}
