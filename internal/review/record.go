package review

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/markdown"
	"github.com/org/verify-action/internal/suggest"
)

const (
	recordStart = "<!-- verify:record "
	recordEnd   = " -->\nVerify keeps this pull request's decisions and its last report here, out of sight."
	// maxRecord is GitHub's limit for a check run's text; maxInflated bounds what it unpacks to.
	maxRecord   = 65535
	maxInflated = 32 << 20
)

// record is what the flow remembers of a pull request. Each check run holds the
// record as it was when the run was last written; the highest Seq is the newest.
type record struct {
	Number int `json:"number"`
	Seq    int `json:"seq"`

	// Report is the last one, before any decision. Head is its commit, BaseRef the
	// branch that it was held against, Key names its inputs, and DetailsURL is its page.
	Report     *evidence.Report `json:"report,omitempty"`
	Head       string           `json:"head,omitempty"`
	BaseRef    string           `json:"base_ref,omitempty"`
	Key        string           `json:"key,omitempty"`
	DetailsURL string           `json:"details_url,omitempty"`
	// Fresh holds the ids that Report brought anew or with other code, and Shown
	// is when it was published. An answer from before then is not about them.
	Fresh []string  `json:"fresh,omitempty"`
	Shown time.Time `json:"shown,omitzero"`

	Running running `json:"running,omitzero"`
	// Halted names the inputs whose check was cancelled.
	Halted string      `json:"halted,omitempty"`
	Wish   Wish        `json:"wish,omitzero"`
	Reruns []time.Time `json:"reruns,omitempty"`

	// Heard is the id of the last comment that was obeyed, and HeardLabel that of
	// the last label event.
	Heard      int64    `json:"heard,omitempty"`
	HeardLabel int64    `json:"heard_label,omitempty"`
	Labelled   bool     `json:"labelled,omitempty"`
	Pushers    []string `json:"pushers,omitempty"`
	// Poster is the login of the flow's comments, if the App's name does not give it.
	Poster string `json:"poster,omitempty"`

	// Scope is kept while there is a question or an answer with no finding.
	Scope scope `json:"scope,omitzero"`

	Asks      []evidence.Decision `json:"asks,omitempty"`
	Answers   []evidence.Decision `json:"answers,omitempty"`
	Cancelled []evidence.Decision `json:"cancelled,omitempty"`
	Claims    []criteria.Claim    `json:"claims,omitempty"`

	// Judged holds the criteria that the change had to meet when they were last
	// read, at Read. Changed holds a finding for each that the author has edited.
	Judged  []evidence.Criterion `json:"judged,omitempty"`
	Read    time.Time            `json:"read,omitzero"`
	Changed []evidence.Finding   `json:"changed,omitempty"`
	// Linked names the issues that are linked by hand, and Gaps what Report lacks
	// of the requirements as they now are.
	Linked []string       `json:"linked,omitempty"`
	Gaps   []evidence.Gap `json:"gaps,omitempty"`

	Repairs suggest.Ledger `json:"repairs,omitzero"`
}

// running is a check that was started and has not been finished.
type running struct {
	// Key is the job's, and Inputs names what it checks.
	Key    string `json:"key"`
	Inputs string `json:"inputs"`
	Wish   Wish   `json:"wish,omitzero"`
}

// decodeRecord gives nil for a text that holds no record.
func decodeRecord(text string) *record {
	packed, found := strings.CutPrefix(text, recordStart)
	if !found {
		return nil
	}
	packed, _, _ = strings.Cut(packed, " ")
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err != nil {
		return nil
	}
	var r record
	if json.NewDecoder(io.LimitReader(unpacked, maxInflated)).Decode(&r) != nil {
		return nil
	}
	return &r
}

// encode gives the record as a check run's text, with as much of the report as fits.
func (r record) encode() (string, error) {
	for step := 0; ; step++ {
		var packed bytes.Buffer
		zip := gzip.NewWriter(&packed)
		if err := errors.Join(json.NewEncoder(zip).Encode(r), zip.Close()); err != nil {
			return "", err
		}
		text := recordStart + base64.StdEncoding.EncodeToString(packed.Bytes()) + recordEnd
		if len(text) <= maxRecord {
			return text, nil
		}
		if r.Report == nil {
			return "", errors.New("this pull request's decisions and criteria no longer fit in a check run; open a new pull request")
		}
		r.Report = shrink(r.Report, step)
	}
}

// shrink gives a smaller report. The first steps keep its verdict. The later ones
// drop findings, and say so in a way that blocks. The last gives nil.
func shrink(report *evidence.Report, step int) *evidence.Report {
	r := clone(report)
	switch step {
	case 0:
		r.Evidence = slices.DeleteFunc(slices.Clone(r.Evidence), func(e evidence.Evidence) bool { return e.Kind != evidence.Response })
		r.Evidence, r.Hypotheses, r.Rounds = r.Evidence[:min(len(r.Evidence), 1)], nil, nil
		r.Findings = slices.DeleteFunc(r.Findings, func(f evidence.Finding) bool { return !f.New && !r.All })
	case 1:
		r.Repairs, r.Guards = nil, bareGuards(r.Guards)
		for i, f := range r.Findings {
			f.Message, f.Remedy, f.Source = markdown.Clip(f.Message, 300), markdown.Clip(f.Remedy, 300), ""
			f.Path, f.Evidence, f.Fix = nil, nil, nil
			r.Findings[i] = f
		}
	default:
		if step > 16 {
			return nil
		}
		r.Findings, r.Guards, r.Criteria = half(r.Findings), half(r.Guards), half(r.Criteria)
		r.NotVerified, r.Decisions = half(r.NotVerified), half(r.Decisions)
		r.Stop = &evidence.Stop{
			Verdict: evidence.VerifierError,
			Reason:  "the report is too large to be kept whole, so answers take effect only with the next check",
		}
	}
	return r
}

func half[T any](items evidence.List[T]) evidence.List[T] { return items[:len(items)/2] }

func bareGuards(guards []evidence.Guard) []evidence.Guard {
	bare := slices.Clone(guards)
	for i := range bare {
		bare[i].Sites = slices.Clone(bare[i].Sites)
		for j := range bare[i].Sites {
			bare[i].Sites[j].Path, bare[i].Sites[j].Mutants = nil, nil
		}
	}
	return bare
}

// clone copies the report and those of its lists that decisions change.
func clone(report *evidence.Report) *evidence.Report {
	r := *report
	r.Findings, r.Decisions, r.NotVerified = slices.Clone(r.Findings), slices.Clone(r.Decisions), slices.Clone(r.NotVerified)
	r.Criteria, r.Hypotheses = slices.Clone(r.Criteria), slices.Clone(r.Hypotheses)
	return &r
}
