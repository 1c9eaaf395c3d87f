package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/review"
)

// maxReport is the most bytes of a report that step publish reads.
const maxReport = 32 << 20

// receive reads the report of step run, which the change's code could have written.
func (a *action) receive(ctx context.Context, job *review.Job) (*evidence.Report, error) {
	report, err := readReport(a.report)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the job that runs the check left no report; its log says why")
	}
	if err != nil {
		return nil, fmt.Errorf("the report cannot be used: %w; run the check again", err)
	}
	// GITHUB_WORKFLOW_REF is "owner/name/PATH@REF".
	workflows := []string{github.WorkflowPath(strings.TrimPrefix(a.getenv("GITHUB_WORKFLOW_REF"), a.event.Repo+"/"))}
	if a.event.Workflow != nil {
		workflows = append(workflows, a.event.Workflow.Path)
	}
	return a.flow.Distrust(ctx, job, report, workflows)
}

func readReport(path string) (*evidence.Report, error) {
	// A link could lead to this job's secrets, and a parse error would quote them.
	if info, err := os.Lstat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxReport+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxReport {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxReport>>20)
	}
	var report evidence.Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, fmt.Errorf("it is not a report in JSON (%w)", err)
	}
	return &report, nil
}

// writeReport puts the report where the output "report" says. It replaces the
// file, so that it writes through no link that was left there.
func (a *action) writeReport(report *evidence.Report) error {
	data, err := json.MarshalIndent(report, "", "  ")
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(a.report), 0o755), ignoreAbsent(os.Remove(a.report)))
	}
	if err == nil {
		err = os.WriteFile(a.report, append(data, '\n'), 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w; set the input report to a path that can be written", err)
	}
	return nil
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
