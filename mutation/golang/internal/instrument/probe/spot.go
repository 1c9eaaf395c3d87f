//go:build go1.21

package probe

import "strings"

// The kinds of mutant. A mutant is named by a site's key, a colon and its kind.
const (
	dead     = "dead"
	ignored  = "ignored"
	noReturn = "no-return"
	failOpen = "fail-open"
)

// Spot is one guard expression, with a Site for each seam that leads to it.
type Spot []Site

// Site has the keys of a site and of its seam. With no seam, every call counts.
// Guard is set where a test could have another function called, to the key that the guard gives to Runs.
type Site struct{ Key, Seam, Guard string }

// way says that a call came, or may have come, through a site's seam.
type way struct {
	site   string
	unsure bool
}

// Runs is the first thing that a guard does which a test could replace.
func Runs(guard string) {
	if state.log != nil {
		state.mu.Lock()
		defer state.mu.Unlock()
		state.guards[guard]++
	}
}

func runsOf(guard string) int {
	state.mu.Lock()
	defer state.mu.Unlock()
	return state.guards[guard]
}

// watched is a site's guard, and how often it had run before a call.
type watched struct {
	Site
	runs int
}

// arrival is one call at a spot.
type arrival struct {
	ways   []way
	guards []watched
	// mutant is the kind of the mutant that acts on this call, if any.
	mutant string
}

func (s Spot) arrive() arrival {
	a := arrival{ways: s.ways()}
	for _, site := range s {
		if site.Guard != "" {
			a.guards = append(a.guards, watched{site, runsOf(site.Guard)})
		}
	}
	site, kind, _ := strings.Cut(state.mutant, ":")
	for _, w := range a.ways {
		if w.site == site {
			a.mutant = kind
		}
	}
	return a
}

func (a arrival) record(kind string) {
	for _, w := range a.ways {
		if kind == Refused && a.doubled(w.site) {
			record(event{Doubled, w.site, w.unsure})
		} else {
			record(event{kind, w.site, w.unsure})
		}
	}
}

// doubled reports whether the call went to something else than a site's guard.
func (a arrival) doubled(site string) bool {
	for _, g := range a.guards {
		if g.Key == site {
			return runsOf(g.Guard) == g.runs
		}
	}
	return false
}

// ways tells through which seams the calling goroutine got here.
func (s Spot) ways() (ways []way) {
	if state.log == nil {
		return nil
	}
	state.mu.Lock()
	defer state.mu.Unlock()
	here := state.frames[label()]
	var rivals []Site
	for _, site := range s {
		if site.Seam == "" || here.find(site.Seam) != nil {
			ways = append(ways, way{site: site.Key})
		} else if state.seams[site.Seam] != nil {
			rivals = append(rivals, site)
		}
	}
	if len(rivals) == 0 {
		return ways
	}
	return weigh(here, ways, rivals)
}

// weigh decides on the seams that have run but are not in the goroutine's label.
// The code may have replaced the label, or a seam may have handed work to a
// goroutine that it did not start.
func weigh(here *frame, ways []way, rivals []Site) []way {
	calls, labelled := stack(), len(ways)
	settled := calls["testing.tRunner"] || calls["runtime.main"] || calls["net/http.(*conn).serve"]
	live := false
	for f := here; f != nil; f = f.parent {
		settled = settled || f.seam != nil && calls[f.seam.function]
		live = live || f.live
	}
	for _, site := range rivals {
		if calls[state.seams[site.Seam].function] {
			ways, settled = append(ways, way{site: site.Key}), true
		}
	}
	if settled {
		return ways
	}
	for _, site := range rivals {
		if labelled == 0 || state.seams[site.Seam].running > 0 {
			ways = append(ways, way{site.Key, true})
		}
	}
	if len(ways) > labelled && !live {
		for i := range ways {
			ways[i].unsure = true
		}
	}
	return ways
}

// Cond evaluates a condition, or a call that gives one, which allows when it
// equals allow.
func (s Spot) Cond(allow bool, cond func() bool) bool {
	a := s.arrive()
	a.record(Reached)
	if a.mutant == dead {
		act()
		return allow
	}
	if cond() == allow {
		return allow
	}
	a.record(Refused)
	if a.mutant == ignored {
		act()
		return allow
	}
	return !allow
}

// Stay reports whether the refusing branch is to lose its exit.
func (s Spot) Stay() bool {
	if !strings.HasSuffix(state.mutant, noReturn) || s.arrive().mutant != noReturn {
		return false
	}
	act()
	return true
}

// Discard takes the values of a lost return statement.
func Discard(...any) {}
