package lab

import "context"

// ContractJob asks for the policy's probes to be run.
type ContractJob struct{}

// ContractObservations holds the responses to the probes.
type ContractObservations struct{}

// tryContracts runs after the guards, while both trees are as they were laid out.
func (l *lab) tryContracts(context.Context) {}
