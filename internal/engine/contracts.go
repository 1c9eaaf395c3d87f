package engine

import "context"

// planContracts fills in the job's Contracts.
func (k *check) planContracts(context.Context) error { return nil }

// reportContracts judges the responses that the lab recorded. It is called after
// reportJudge, also when the lab did not run, or failed.
func (k *check) reportContracts(context.Context) error { return nil }
