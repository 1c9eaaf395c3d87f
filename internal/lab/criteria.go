package lab

import "context"

// CriteriaObservations is what the lab saw of the tests traced to criteria.
type CriteriaObservations struct{}

// traceCriteria runs after the analysis and before any suite is opened. It sets
// each study's extraUnits and recordChanged.
func (l *lab) traceCriteria() {}

// tryCriteria runs last. Each head's suite is open (or has an err), and the
// base's folder is free to be altered.
func (l *lab) tryCriteria(context.Context) {}
