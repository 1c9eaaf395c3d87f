package criteria

import "github.com/org/verify-action/evidence"

// Waive marks each criterion whose finding has been dismissed as waived by
// whoever dismissed it. Call it after dismissing findings; a second call is harmless.
func Waive(r *evidence.Report) {
	dismissed := map[string]*evidence.Dismissal{}
	for _, f := range r.Findings {
		dismissed[f.ID] = f.Dismissed
	}
	for i, c := range r.Criteria {
		if by := dismissed[c.Finding]; by != nil && c.Finding != "" {
			r.Criteria[i].Status, r.Criteria[i].Waived = evidence.StatusWaived, by
		}
	}
}
