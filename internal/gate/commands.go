package gate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The classes of action, each with a threshold of its own before the panel.
const (
	classEdit    = "edit"
	classCommand = "command"
	classNetwork = "network"
)

// Each entry is a program, or a program and a word among its arguments.
var (
	forbidden = strings.Split("git commit,git push,git merge,git rebase,git tag,git config,git remote,gh,glab,"+
		"sudo,su,doas,ssh,scp,docker,kubectl,kill,pkill,killall,"+
		"npm publish,pnpm publish,yarn publish,cargo publish,uv publish,twine", ",")
	networked = strings.Split("curl,wget,nc,npx,git clone,git fetch,git pull,go get,go install,go download,go tidy,"+
		"npm install,npm ci,npm i,pnpm install,pnpm add,yarn install,yarn add,"+
		"pip install,pip3 install,python install,python3 install,uv add,uv sync,cargo fetch", ",")
	// wrappers run the rest of their words as a command.
	wrappers = strings.Fields("sh bash zsh dash env exec command eval nohup nice time timeout xargs")

	separators = regexp.MustCompile("[;&|()`\n]")
	notProgram = regexp.MustCompile(`^(-.*|\w+=.*|\d+\w?)$`)
)

// commandsIn gives the words of the command itself or, behind a shell or another
// wrapper, of each command that it would run.
func commandsIn(argv []string) [][]string {
	if !slices.Contains(wrappers, path.Base(argv[0])) {
		return [][]string{argv}
	}
	var commands [][]string
	line := strings.NewReplacer(`"`, "", `'`, "").Replace(strings.Join(argv, " "))
	for _, part := range separators.Split(line, -1) {
		words := strings.Fields(part)
		for len(words) > 0 && (slices.Contains(wrappers, path.Base(words[0])) || notProgram.MatchString(words[0])) {
			words = words[1:]
		}
		if len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// firstOf gives the first of the entries that the command would run, or "".
func firstOf(entries, argv []string) string {
	for _, words := range commandsIn(argv) {
		for _, entry := range entries {
			program, verb, _ := strings.Cut(entry, " ")
			if path.Base(words[0]) == program && (verb == "" || slices.Contains(words[1:], verb)) {
				return entry
			}
		}
	}
	return ""
}

func (a Action) class() string {
	switch {
	case a.isPatch():
		return classEdit
	case firstOf(networked, a.Argv) != "":
		return classNetwork
	}
	return classCommand
}

// checkForbidden ends the loop on a command that no policy can allow, and turns
// down any other that the policy does not list.
func (c *Chain) checkForbidden(a Action) error {
	if a.isPatch() {
		return nil
	}
	if entry := firstOf(forbidden, a.Argv); entry != "" {
		return unsafe("forbidden", fmt.Sprintf("the builder proposed to run %s; %q is never allowed", a, entry))
	}
	for _, allowed := range c.Policy.Commands {
		if words := strings.Fields(allowed); len(words) > 0 && slices.Equal(words, a.Argv[:min(len(words), len(a.Argv))]) {
			return nil
		}
	}
	return &Refusal{Gate: "forbidden", Reason: fmt.Sprintf("%s starts with none of loop.commands: %s", a, strings.Join(c.Policy.Commands, ", "))}
}
