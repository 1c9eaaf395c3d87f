package python

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/internal/textfile"
)

const largestMetadata = 1 << 20

var (
	metadataFile = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.(py|cfg))$`)
	commands     = regexp.MustCompile(`console_scripts|\[(project|tool\.poetry)\.scripts]`)
)

// markPublished marks the entry files of libraries: the distributions that say they are
// for developers, and install no command. Many applications say the first too.
func markPublished(dir string, files []string, modules []*syntax.Module) {
	for _, file := range files {
		if !metadataFile.MatchString(file) || isForeign(file) {
			continue
		}
		text, _ := textfile.Read(filepath.Join(dir, filepath.FromSlash(file)), largestMetadata) // what cannot be read publishes nothing
		if !strings.Contains(text, "Intended Audience :: Developers") || commands.MatchString(text) {
			continue
		}
		folder, _ := path.Split(file)
		for _, m := range modules {
			m.Published = m.Published || m.Public && strings.HasPrefix(m.File, folder)
		}
	}
}
