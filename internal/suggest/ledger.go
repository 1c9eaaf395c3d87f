package suggest

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/org/verify-action/evidence"
)

// The reasons for which a tested repair is not posted.
var (
	ErrOffered    = errors.New("this repair was offered before")
	ErrRoundLimit = errors.New("the pull request has used all its repair rounds")
)

// Ledger remembers a pull request's offers across pushes. The zero value is
// ready. Keep it as JSON where the pull request's author cannot edit it; it holds
// paths and digests only, about 120 bytes a hunk.
type Ledger struct {
	Offers []entry `json:"offers,omitempty"`
}

type entry struct {
	Rounds  int    `json:"rounds"`
	Applied bool   `json:"applied,omitempty"`
	Parts   []mark `json:"parts"`
}

// mark is a part, with how often its new text occurred in the file when it was offered.
type mark struct {
	part
	Had int `json:"had,omitempty"`
}

// Reader gives a file of the pull request's head, by its path from the
// repository's root. For a file that is not there, the error is fs.ErrNotExist.
type Reader func(path string) ([]byte, error)

func (read Reader) count(w window, path string) (int, error) {
	content, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("reading %s at the head: %w", path, err)
	}
	return w.count(content), nil
}

// Observe marks the offers of which the head now holds some part. It goes by
// content alone, so it does not matter who applied them, or how. An offer that
// was applied stays so, even after a revert.
func (l *Ledger) Observe(read Reader) error {
	for i := range l.Offers {
		offer := &l.Offers[i]
		for _, m := range offer.Parts {
			if offer.Applied {
				break
			}
			n, err := read.count(m.After, m.Path)
			if err != nil {
				return err
			}
			offer.Applied = n > m.Had
		}
	}
	return nil
}

// Rounds gives the repair rounds that the applied offers took.
func (l *Ledger) Rounds() int {
	n := 0
	for _, offer := range l.Offers {
		if offer.Applied {
			n += offer.Rounds
		}
	}
	return n
}

// Offer cuts a repair up for a review, and records it. Call Observe first. A
// suggestion that was made before goes into the rest. The error is ErrOffered
// when nothing in the repair is new, and ErrRoundLimit when maxRounds are used.
func (l *Ledger) Offer(repair evidence.Repair, diff Diff, read Reader, maxRounds int) (Offer, error) {
	if l.Rounds() >= maxRounds {
		return Offer{}, ErrRoundLimit
	}
	offered := map[string]bool{}
	for _, earlier := range l.Offers {
		for _, m := range earlier.Parts {
			offered[m.ID] = true
		}
	}
	offer, err := split(repair.Patch, diff, offered)
	if err != nil {
		return Offer{}, err
	}
	fresh := slices.DeleteFunc(slices.Clone(offer.parts), func(p part) bool { return offered[p.ID] })
	if len(fresh) == 0 {
		return Offer{}, ErrOffered
	}
	record := entry{Rounds: max(repair.Rounds, 1)}
	for _, p := range fresh {
		had, err := read.count(p.After, p.Path)
		if err != nil {
			return Offer{}, err
		}
		record.Parts = append(record.Parts, mark{part: p, Had: had})
	}
	l.Offers = append(l.Offers, record)
	return offer, nil
}
