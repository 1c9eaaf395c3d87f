package evidence

// Probe is one call to a service of the policy, judged by the contract lock.
type Probe struct {
	Contract string `json:"contract"`
	Name     string `json:"name"`
	// Outcome is "ok", "degraded", "breaking" or "unverified".
	Outcome string `json:"outcome"`
}

// held reports whether the response was judged, and broke nothing.
func (p Probe) held() bool { return p.Outcome == "ok" || p.Outcome == "degraded" }
