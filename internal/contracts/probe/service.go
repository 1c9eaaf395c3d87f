// Package probe starts a service of the policy and records how it answers its probes.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/proc"
)

const (
	defaultStartTimeout = policy.Duration(time.Minute)
	defaultTimeout      = policy.Duration(10 * time.Second)
)

// service is a running service. Requests go to its address and nowhere else.
type service struct {
	address string
	client  *http.Client
	timeout time.Duration
	// sessions holds the MCP session of each endpoint.
	sessions map[string]*session
	stop     func()
}

func start(ctx context.Context, dir string, env []string, c policy.Contract) (*service, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(address)
	argv := c.Start.Argv()
	for i := range argv {
		argv[i] = strings.NewReplacer("${PORT}", port, "$PORT", port).Replace(argv[i])
	}
	ctx, cancel := context.WithCancel(ctx)
	cmd := proc.Command(ctx, dir, append(slices.Clone(env), "PORT="+port), argv[0], argv[1:]...)
	output := &proc.Tail{Limit: 1 << 10}
	cmd.Stdout, cmd.Stderr = output, output
	ended := make(chan struct{})
	var exit error
	go func() {
		defer close(ended)
		exit = proc.Run(cmd)
	}()
	s := &service{
		address: address, timeout: time.Duration(cmp.Or(c.Timeout, defaultTimeout)), sessions: map[string]*session{},
		client: &http.Client{
			Transport:     &http.Transport{DisableKeepAlives: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		stop: func() { cancel(); <-ended },
	}
	limit := time.Duration(cmp.Or(c.StartTimeout, defaultStartTimeout))
	deadline := time.After(limit)
	for !listening(address) {
		select {
		case <-ended:
			cancel()
			return nil, fmt.Errorf("the service did not start: %s ended before it listened on 127.0.0.1:$PORT (%w)\n%s",
				proc.Quote(c.Start...), cmp.Or(exit, errors.New("exit status 0")), output)
		case <-deadline:
			s.stop()
			return nil, fmt.Errorf("the service did not listen on 127.0.0.1:$PORT within %s; mend it, or raise start_timeout\n%s", limit, output)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return s, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func listening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	return err == nil && conn.Close() == nil
}
