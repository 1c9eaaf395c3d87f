package evidence

// Guard is code that can refuse, with the places where it is used.
type Guard struct {
	Name     string     `json:"name"`
	Declared bool       `json:"declared"`
	Sites    List[Site] `json:"sites"`
}

// Site is one use of a guard, taken together with one seam.
type Site struct {
	File   string     `json:"file"`
	Line   int        `json:"line"`
	Seam   string     `json:"seam"`
	Effect string     `json:"effect,omitempty"`
	Status SiteStatus `json:"status"`
	Path   List[Step] `json:"path"`
	// Unknown names a call on the Path that could not be resolved, until a test is seen to get there.
	Unknown string       `json:"unknown,omitempty"`
	Mutants List[Mutant] `json:"mutants"`
}

// Step is one function on the way from a seam to a guard, with the position at
// which the way goes on from it.
type Step struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// SiteStatus is how well a site is proven.
type SiteStatus string

// The statuses of a site. One that was only analysed, with no fault, is inconclusive.
const (
	SiteProven       SiteStatus = "proven"
	SiteWeak         SiteStatus = "weak"
	SiteUnreached    SiteStatus = "unreached"
	SiteBroken       SiteStatus = "broken"
	SiteInconclusive SiteStatus = "inconclusive"
)

// Mutant is one site sabotaged in one way, and what the tests made of it.
type Mutant struct {
	Kind     MutantKind `json:"kind"`
	Outcome  Outcome    `json:"outcome"`
	KilledBy string     `json:"killed_by,omitempty"`
	// Detail explains an outcome that is neither a kill nor a plain survival.
	Detail string `json:"detail,omitempty"`
}

// MutantKind is a way to sabotage a site.
type MutantKind string

// The kinds of mutant.
const (
	Dead      MutantKind = "dead"
	Ignored   MutantKind = "ignored"
	NoReturn  MutantKind = "no-return"
	FailOpen  MutantKind = "fail-open"
	Unawaited MutantKind = "unawaited"
)

// Outcome is what became of a mutant.
type Outcome string

// The outcomes of a mutant.
const (
	Killed    Outcome = "killed"
	Survived  Outcome = "survived"
	Unreached Outcome = "unreached"
	Crashed   Outcome = "crashed"
	TimedOut  Outcome = "timed-out"
	NotViable Outcome = "not-viable"
)
