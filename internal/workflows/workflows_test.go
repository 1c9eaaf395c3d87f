package workflows

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func TestNoJobBothRunsCodeAndWrites(t *testing.T) {
	steps := map[string]bool{}
	for name, content := range Files() {
		var workflow struct {
			Jobs map[string]struct {
				Permissions map[string]string
				Steps       []struct {
					Uses, Run string
					With      map[string]string
				}
			}
		}
		if err := yaml.Unmarshal([]byte(content), &workflow); err != nil {
			t.Fatal(err)
		}
		for _, job := range workflow.Jobs {
			var runsCode, writes bool
			for _, step := range job.Steps {
				steps[step.With["step"]] = true
				runsCode = runsCode || step.Run != "" || step.With["step"] == "run" || strings.HasPrefix(step.Uses, "actions/checkout")
			}
			for _, level := range job.Permissions {
				writes = writes || level == "write"
			}
			if len(job.Permissions) == 0 || runsCode && (writes || strings.Contains(content, "secrets.")) {
				t.Errorf("%s runs code with the permissions %v", name, job.Permissions)
			}
		}
	}
	if !steps["run"] || !steps["publish"] {
		t.Errorf("the workflows have the steps %v", steps)
	}
}
