//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit"
	"github.com/org/verify-action/internal/testkit/postgres"
)

const (
	loadRepos     = 10
	pullsPerRepo  = 20
	installations = 5
	// Each of the two waves has five deliveries for each pull request.
	senders      = 8
	faultShare   = 0.02
	payloadBytes = 25 << 10
	// quietPushes are made one by one at the end, to count the calls of each.
	quietPushes = 5
)

// BenchmarkLoad sends 2,000 deliveries for 200 pull requests, shuffled and with
// repeats, while GitHub fails some calls. It kills a process part way. Each pull
// request is really fetched and checked in the sandbox. It fails if anything is
// lost or posted twice.
func BenchmarkLoad(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { runLoad(b, 1, "") })
	b.Run("PostgreSQL", func(b *testing.B) { runLoad(b, 2, postgres.Start(b)) })
}

type loadPull struct {
	*fake.Pull
	repo  *fake.Repo
	heads []string
}

type load struct {
	*world
	servers []*server
	pulls   []*loadPull
	random  *rand.Rand
}

func runLoad(b *testing.B, processes int, database string) {
	l := &load{world: newWorld(b), random: rand.New(rand.NewPCG(1, 2))}
	l.github.SkipSchema = true
	for i := range loadRepos {
		l.addPulls(i)
	}
	for range processes {
		l.servers = append(l.servers, l.configure("VERIFY_DATABASE_URL="+database).start())
	}
	faults := l.github.InjectFaults(faultShare, 1)

	opening := l.wave(func(p *loadPull) []fake.Event {
		return []fake.Event{p.Event("opened", "alice"), p.Event("edited", "alice"), p.Say("bob", "/verify help"), p.Event("edited", "alice")}
	})
	bare := l.sendToNothing(opening)
	measured := l.send(opening, len(opening), nil)
	l.servers[0].await("some checks", func() bool { return l.servers[0].metric("verify_checks_total") >= 5 })

	pushing := l.wave(func(p *loadPull) []fake.Event {
		return []fake.Event{p.Event("edited", "alice"), p.Push("alice", p.heads[1]), p.Event("edited", "alice"), p.Event("edited", "alice")}
	})
	victim := l.servers[0]
	l.send(pushing, len(pushing)/2, func() { victim.stop(syscall.SIGKILL) })
	missed := l.app.Undelivered()
	victim.start().await("the missed deliveries", func() bool { return l.app.Undelivered() == 0 })
	l.drain()
	l.verify()

	b.ReportMetric(measured.rate(), "acks/s")
	b.ReportMetric(measured.p99(), "p99-ms")
	b.ReportMetric(bare.rate(), "bare-acks/s")
	b.ReportMetric(float64(missed), "redelivered")
	b.ReportMetric(float64(faults.Stop()), "faults")
	b.ReportMetric(l.callsPerPush(), "calls/push")
}

// addPulls adds a repository whose pull requests each have a criterion with no
// test, so that each gets a comment.
func (l *load) addPulls(index int) {
	local, repo := l.addRepo(fmt.Sprint("acme/load", index), "-- .github/verify.yml --\nversion: 1\n")
	repo.Installation = int64(1 + index%installations)
	var stream bytes.Buffer
	base := local.Git("rev-parse", "main")
	for n := range 3 * pullsPerRepo {
		fmt.Fprintf(&stream, "commit refs/heads/c%d\ncommitter alice <> 0 +0000\ndata 0\nfrom %s\nM 644 inline notes.txt\ndata <<.\n%d\n.\n", n, base, n)
	}
	importer := local.Command("git", "fast-import", "--quiet")
	importer.Stdin = &stream
	if out := testkit.Run(l.t, importer); out.Status != 0 {
		l.t.Fatal(out.Stderr)
	}
	commits := strings.Fields(local.Git("for-each-ref", "--format=%(objectname)", "refs/heads/c[0-9]*"))
	for heads := range slices.Chunk(commits, 3) {
		pull := repo.OpenPull(fake.PullSpec{Author: "alice", Head: heads[0], Body: "## Acceptance criteria\n- It works\n"})
		l.pulls = append(l.pulls, &loadPull{pull, repo, heads})
	}
}

// wave gives the events of all pull requests and a repeat of one of each, shuffled,
// and as large as GitHub's own.
func (l *load) wave(events func(*loadPull) []fake.Event) []fake.Delivery {
	const field = `"unused_url":"https://example.com/repos/acme/load/issues/comments{/number}",`
	padding := "{" + strings.Repeat(field, payloadBytes/len(field))
	var wave []fake.Delivery
	for _, p := range l.pulls {
		var own []fake.Delivery
		for _, e := range events(p) {
			e.Payload = append([]byte(padding), e.Payload[1:]...)
			own = append(own, fake.NewDelivery(e))
		}
		wave = append(append(wave, own...), own[l.random.IntN(len(own))])
	}
	l.random.Shuffle(len(wave), func(i, j int) { wave[i], wave[j] = wave[j], wave[i] })
	return wave
}

type timings struct {
	each  []time.Duration
	total time.Duration
}

func (t timings) rate() float64 { return float64(len(t.each)) / t.total.Seconds() }

func (t timings) p99() float64 {
	return slices.Sorted(slices.Values(t.each))[len(t.each)*99/100].Seconds() * 1000
}

// inParallel calls do for each number below n, from all senders, and times it.
func inParallel(n int, do func(i int)) timings {
	t, start := timings{each: make([]time.Duration, n)}, time.Now()
	var next atomic.Int64
	var sending sync.WaitGroup
	for range senders {
		sending.Go(func() {
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				began := time.Now()
				do(i)
				t.each[i] = time.Since(began)
			}
		})
	}
	sending.Wait()
	t.total = time.Since(start)
	return t
}

// send spreads a wave over the servers. Those before the one at crashAt must be acknowledged.
func (l *load) send(wave []fake.Delivery, crashAt int, crash func()) timings {
	return inParallel(len(wave), func(i int) {
		if i == crashAt {
			crash()
		}
		status := l.app.Send(wave[i], l.servers[i%len(l.servers)].url+"/webhook")
		if status != http.StatusAccepted && (status != 0 || crash == nil) {
			l.t.Errorf("a delivery was answered with %d", status)
		}
	})
}

// sendToNothing times a server that only reads each delivery, for comparison.
func (l *load) sendToNothing(wave []fake.Delivery) timings {
	bare := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer bare.Close()
	sender := fake.New(l.t).AddApp("bare")
	return inParallel(len(wave), func(i int) { sender.Send(wave[i], bare.URL) })
}

// drain waits for as long as the queue keeps getting shorter.
func (l *load) drain() {
	s := l.servers[0]
	for least := s.metric("verify_queue_pending"); least > 0; {
		s.await("the queue to get shorter", func() bool {
			time.Sleep(time.Second)
			pending := s.metric("verify_queue_pending")
			defer func() { least = min(least, pending) }()
			return pending < least
		})
	}
}

func (l *load) verify() {
	for _, p := range l.pulls {
		conclusions(l.t, p.repo, p.heads[1], "failure")
		if old := p.repo.CheckRuns(p.heads[0]); len(old) > 1 || len(old) == 1 && old[0].Conclusion == "" {
			l.t.Errorf("%s#%d: the first head has the check runs %+v", p.repo.Name, p.Number, old)
		}
		// The three are the command, its answer and the report.
		if own := reports(p.Pull); len(own) != 1 || !strings.Contains(own[0].Body, p.heads[1]) || len(p.Comments()) != 3 {
			l.t.Errorf("%s#%d has the comments %+v", p.repo.Name, p.Number, p.Comments())
		}
	}
}

// callsPerPush gives the most API calls that any of a few undisturbed pushes takes.
func (l *load) callsPerPush() float64 {
	most := 0
	for _, p := range l.pulls[:quietPushes] {
		before := len(l.github.Calls())
		l.servers[0].settle(p.Push("alice", p.heads[2]))
		conclusions(l.t, p.repo, p.heads[2], "failure")
		most = max(most, len(l.github.Calls())-before)
	}
	if most > maxCallsPerPush {
		l.t.Errorf("a push took %d calls", most)
	}
	return float64(most)
}
