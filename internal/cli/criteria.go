package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/render/text"
	"github.com/org/verify-action/internal/requirements"
	"github.com/org/verify-action/internal/textfile"
)

// readRequirements reads the files given to --requirements. One that is not in
// the current folder is looked for in dir.
func readRequirements(dir string, files []string) (criteria.Inputs, error) {
	var inputs criteria.Inputs
	for _, file := range files {
		if inDir := filepath.Join(dir, file); !exists(file) && exists(inDir) {
			file = inDir
		}
		content, _, err := readSource(file)
		if err != nil {
			return inputs, err
		}
		inputs.Sources = append(inputs.Sources, criteria.Source{Name: sourceName(dir, file), Kind: criteria.File, Text: content})
	}
	return inputs, nil
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// sourceName gives a file's path from dir, unless it lies outside and was given in full.
func sourceName(dir, file string) string {
	from, _ := filepath.Abs(dir) // without a current folder, Rel fails below
	to, _ := filepath.Abs(file)
	if rel, err := filepath.Rel(from, to); err == nil && (filepath.IsLocal(rel) || !filepath.IsAbs(file)) {
		file = rel
	}
	return filepath.ToSlash(file)
}

// readSource reads a requirements file. Whatever is wrong with it is bad usage.
func readSource(file string) (string, requirements.Document, error) {
	var doc requirements.Document
	if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return "", doc, engine.Usagef("%s does not exist; name a Markdown or text file of requirements", file)
	} else if err == nil && info.IsDir() {
		return "", doc, engine.Usagef("%s is a folder; name a Markdown or text file of requirements", file)
	}
	content, err := textfile.Read(file, requirements.MaxBytes)
	if err != nil {
		return "", doc, engine.Usagef("%v", err)
	}
	if doc, err = requirements.Read(content); err != nil {
		return "", doc, engine.Usagef("%s: %v", file, err)
	}
	return content, doc, nil
}

func (a *app) criteriaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "criteria FILE",
		Short: "Show the acceptance criteria and issue links that Verify reads from a file",
		Args:  cobra.ExactArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		content, doc, err := readSource(args[0])
		if err != nil {
			return err
		}
		if *format == "json" {
			return writeJSON(a.Stdout, listing(doc))
		}
		return writeCriteria(a.Stdout, criteria.List([]criteria.Source{{Text: content}}), doc.Links)
	}
	return cmd
}

// listing gives a document in its JSON form, where an id that the text does not give is null.
func listing(doc requirements.Document) any {
	type criterion struct {
		ID   *string `json:"id"`
		Text string  `json:"text"`
	}
	out := struct {
		Criteria evidence.List[criterion]         `json:"criteria"`
		Links    evidence.List[requirements.Link] `json:"links"`
	}{Links: doc.Links}
	for _, c := range doc.Criteria {
		entry := criterion{Text: c.Text}
		if c.ID != "" {
			entry.ID = &c.ID
		}
		out.Criteria = append(out.Criteria, entry)
	}
	return out
}

func writeCriteria(w io.Writer, list []evidence.Criterion, links []requirements.Link) error {
	var out strings.Builder
	width := 0
	for _, c := range list {
		width = max(width, len(c.ID))
	}
	for _, c := range list {
		fmt.Fprintf(&out, "%-*s  %s\n", width, c.ID, text.Line(c.Text))
	}
	if len(list) == 0 {
		out.WriteString("No criteria. List them under a heading such as \"Acceptance criteria\".\n")
	}
	for _, link := range links {
		fmt.Fprintf(&out, "%s %s\n", link.Kind, link.Ref)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
