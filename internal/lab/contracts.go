package lab

import (
	"context"
	"fmt"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/probe"
	"github.com/org/verify-action/internal/policy"
)

// ContractJob asks for the policy's probes to be run.
type ContractJob struct {
	// Only leaves guards and criteria out. Snapshot records a lock of Edited in
	// place of judging by Lock.
	Only, Snapshot bool
	// Lock is the text of the lock that judges the change. With none, no probe is run.
	Lock []byte
	// Edited holds the contracts as the change leaves them, in the policy file
	// EditedIn. Their probes can be evidence for criteria.
	Edited   policy.Contracts
	EditedIn string
}

// ContractObservations holds the answers to the probes, by contract and in the
// policy's order. The base is asked only where the head departs from the lock.
type ContractObservations struct {
	Head, Base map[string][]probe.Answer
	// Lock is the snapshot.
	Lock []byte
}

func (l *lab) tryContracts(ctx context.Context) {
	if l.job.Contracts.Snapshot {
		if err := l.snapshot(ctx); err != nil {
			l.fail(err)
		}
		return
	}
	lock, err := contracts.ParseLock(l.job.Contracts.Lock)
	if err != nil {
		return // the engine has said why
	}
	seen := &l.seen.Contracts
	seen.Head, seen.Base = map[string][]probe.Answer{}, map[string][]probe.Answer{}
	for _, c := range l.job.Policy.Contracts {
		if lock.Contracts[c.Name] == nil {
			continue
		}
		// What a service reads is unknown, so its answers are never cached.
		l.seen.Unsteady = true
		l.progress("probing " + c.Name)
		seen.Head[c.Name] = probe.Run(ctx, l.job.Head.Dir, l.env, c)
		for i, answer := range seen.Head[c.Name] {
			if l.job.Base != nil && len(answer.Judge(lock.Contracts[c.Name], c.Probes[i]).Violations) > 0 {
				l.progress("probing " + c.Name + " at the base")
				seen.Base[c.Name] = probe.Run(ctx, l.job.Base.Dir, l.env, c)
				break
			}
		}
	}
}

func (l *lab) snapshot(ctx context.Context) (err error) {
	lock := &contracts.Lock{Version: contracts.Version, Contracts: map[string]*contracts.Contract{}}
	for _, c := range l.job.Contracts.Edited {
		l.progress("probing " + c.Name)
		if lock.Contracts[c.Name], err = probe.Snapshot(ctx, l.job.Head.Dir, l.env, c); err != nil {
			return fmt.Errorf("contract %s: %w", c.Name, err)
		}
	}
	l.seen.Contracts.Lock, err = lock.Bytes()
	return err
}
