package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// tool is something that a model may call.
type tool struct {
	name, description  string
	required, optional []string
	run                func(context.Context, arguments) (string, error)
}

// arguments holds the parameters of all tools.
type arguments struct {
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	Pattern string   `json:"pattern"`
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Content string   `json:"content"`
	Argv    []string `json:"argv"`
}

// properties gives the JSON schema of each of the tool's parameters.
func (t tool) properties() map[string]any {
	properties := map[string]any{}
	for _, name := range slices.Concat(t.required, t.optional) {
		switch name {
		case "line":
			properties[name] = map[string]any{"type": "integer"}
		case "argv":
			properties[name] = map[string]any{"type": "array", "items": map[string]any{"type": "string"}}
		default:
			properties[name] = map[string]any{"type": "string"}
		}
	}
	return properties
}

func (t tool) call(ctx context.Context, text string) (string, error) {
	var given map[string]json.RawMessage
	var args arguments
	if err := errors.Join(json.Unmarshal([]byte(text), &given), json.Unmarshal([]byte(text), &args)); err != nil {
		return "", mistake{fmt.Errorf("the arguments do not fit the schema: %w", err)}
	}
	for _, name := range t.required {
		if given[name] == nil {
			return "", mistake{fmt.Errorf("%s needs %q", t.name, name)}
		}
	}
	return t.run(ctx, args)
}

// local makes a tool of a file operation, whose errors are all the model's to correct.
func local(operation func(arguments) (string, error)) func(context.Context, arguments) (string, error) {
	return func(_ context.Context, args arguments) (string, error) {
		text, err := operation(args)
		if err != nil {
			return "", mistake{err}
		}
		return text, nil
	}
}

func (f *folder) readTools() []tool {
	return []tool{{
		name: "list_files", description: `List the files below a folder; "." is the root.`,
		required: []string{"path"}, run: local(f.list),
	}, {
		name: "read_file", description: fmt.Sprintf("Read up to %d lines of a file, from a line.", maxLines),
		required: []string{"path"}, optional: []string{"line"}, run: local(f.read),
	}, {
		name: "search", description: "Find the lines that match a regular expression (RE2), below a folder if one is given.",
		required: []string{"pattern"}, optional: []string{"path"}, run: local(f.search),
	}}
}

func (f *folder) editTools(propose func(context.Context, []string) (string, error)) []tool {
	return []tool{{
		name: "edit_file", description: "Replace the text old, which must occur exactly once in the file, with new.",
		required: []string{"path", "old", "new"}, run: local(f.edit),
	}, {
		name: "write_file", description: "Create a file, or replace all of it.",
		required: []string{"path", "content"}, run: local(f.write),
	}, {
		name: "run", description: "Run a command in the root, with no shell. It must start like one of limits.commands.",
		required: []string{"argv"},
		run: func(ctx context.Context, args arguments) (string, error) {
			if len(args.Argv) == 0 {
				return "", mistake{errors.New("argv is empty")}
			}
			return propose(ctx, args.Argv)
		},
	}}
}
