package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/proxy"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/render/text"
	"github.com/org/verify-action/internal/textfile"
)

const (
	defaultProxyAddress = "127.0.0.1:8411"
	adminTokenVariable  = "VERIFY_ADMIN_TOKEN"
	// drainTime is how long calls in flight may take once the proxy is told to stop.
	drainTime = 5 * time.Second
)

type proxyFlags struct {
	upstream, listen, lock, contract, state string
	observe                                 bool
}

func (a *app) proxyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "proxy [DIR] --upstream URL",
		Short: "Judge a running service's responses, call by call",
		Long:  "Judge a running service's responses, call by call.\n\nSet " + adminTokenVariable + " to allow verify contract refresh.",
		Args:  cobra.MaximumNArgs(1),
	}
	var f proxyFlags
	flags := cmd.Flags()
	flags.StringVar(&f.upstream, "upstream", "", "the service's `URL`")
	flags.StringVar(&f.listen, "listen", defaultProxyAddress, "listen on `ADDRESS`")
	flags.StringVar(&f.lock, "lock", "", "read the lock from `FILE` (default DIR/"+policy.LockPath+")")
	flags.StringVar(&f.contract, "contract", "", "the contract's `NAME`, if the lock has several")
	flags.StringVar(&f.state, "state", "", "keep the quarantine in `FILE` (default: below the user's state folder)")
	flags.BoolVar(&f.observe, "observe", false, "record and count, and block nothing")
	_ = cmd.MarkFlagRequired("upstream")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.lock = cmp.Or(f.lock, filepath.Join(dirArg(args), policy.LockPath))
		return a.serveProxy(cmd.Context(), f)
	}
	return cmd
}

func (a *app) serveProxy(ctx context.Context, f proxyFlags) error {
	upstream, err := serviceURL("--upstream", f.upstream)
	if err != nil {
		return err
	}
	if f.contract, _, err = loadContract(f.lock, f.contract); err != nil {
		return err
	}
	lock, _ := filepath.Abs(f.lock)
	states := cmp.Or(a.getenv("XDG_STATE_HOME"), a.getenv("LOCALAPPDATA"), filepath.Join(a.getenv("HOME"), ".local", "state"))
	log := slog.New(slog.NewTextHandler(a.Stderr, nil))
	handler, err := proxy.New(proxy.Config{
		Upstream: upstream, AdminToken: a.getenv(adminTokenVariable), Observe: f.observe, Log: log,
		StateFile: cmp.Or(f.state, filepath.Join(states, "verify", "quarantine-"+evidence.Digest(lock, f.contract)+".json")),
		Load: func() (*contracts.Contract, error) {
			_, contract, err := loadContract(f.lock, f.contract)
			return contract, err
		},
	})
	if err != nil {
		return engine.Usagef("%w", err)
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return engine.Usagef("%w; choose another address with --listen", err)
	}
	_, _ = fmt.Fprintf(a.Stdout, "listening on http://%s\n", listener.Addr())
	log.Info("judging", "contract", f.contract, "upstream", upstream.Redacted(), "state", handler.StateFile)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	_ = server.Shutdown(drain) // streams that are still open end with the process
	return nil
}

func serviceURL(flag, value string) (*url.URL, error) {
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, engine.Usagef("%s takes a URL such as http://127.0.0.1:8080", flag)
	}
	return u, nil
}

// loadContract gives the lock's contract of this name, or with none its only one.
func loadContract(file, name string) (string, *contracts.Contract, error) {
	content, err := textfile.Read(file, contracts.MaxLock)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, engine.Usagef("there is no lock at %s; run verify contract snapshot, or name it with --lock", file)
	} else if err != nil {
		return "", nil, engine.Usagef("%w", err)
	}
	lock, err := contracts.ParseLock([]byte(content))
	if err != nil {
		return "", nil, engine.Usagef("%s: %w", file, err)
	}
	names := slices.Sorted(maps.Keys(lock.Contracts))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if lock.Contracts[name] == nil {
		return "", nil, engine.Usagef("%s holds the contracts %q; choose one with --contract", file, names)
	}
	return name, lock.Contracts[name], nil
}

func (a *app) refreshCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refresh [TOOL]",
		Short: "Have a running proxy read its lock again and release a tool, or all",
		Long:  "Have a running proxy read its lock again and release a tool, or all.\n\nIt needs the proxy's " + adminTokenVariable + ".",
		Args:  cobra.MaximumNArgs(1),
	}
	address := cmd.Flags().String("proxy", "http://"+defaultProxyAddress, "the proxy's `URL`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.refresh(cmd.Context(), *address, strings.Join(args, ""))
	}
	return cmd
}

func (a *app) refresh(ctx context.Context, address, tool string) error {
	u, err := serviceURL("--proxy", address)
	if err != nil {
		return err
	}
	token := a.getenv(adminTokenVariable)
	if token == "" {
		return engine.Usagef("set %s to the token that the proxy was started with", adminTokenVariable)
	}
	u.Path, u.RawQuery = proxy.AdminPrefix+"refresh", url.Values{"tool": {tool}}.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, u.String(), nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return fmt.Errorf("no proxy answered; start one, or name it with --proxy: %w", err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, contracts.MaxResponse))
	var refreshed proxy.Refreshed
	if err != nil || resp.StatusCode != http.StatusOK || json.Unmarshal(body, &refreshed) != nil {
		return engine.Usagef("the refresh was refused (%s): %.300s", resp.Status, body)
	}
	for _, entry := range refreshed.Released {
		_, _ = fmt.Fprintln(a.Stdout, text.Line(fmt.Sprintf("released %s, held for its %s: %s", entry.Tool, entry.Source, entry.Reason)))
	}
	if len(refreshed.Released) == 0 {
		_, _ = fmt.Fprintln(a.Stdout, "nothing was in quarantine")
	}
	return nil
}
