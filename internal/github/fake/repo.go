package fake

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"strings"
)

// Installation is the id of the installation in every event.
const Installation = 1

// Repo is a repository whose default branch is main.
type Repo struct {
	// Name is "owner/name", and Dir the git repository that holds its commits.
	Name, Dir string
	ID        int64
	// Installation is the id that its events carry.
	Installation int64
	Private      bool

	server    *Server
	roles     map[string]string
	issues    map[int64]*Issue
	pulls     map[int64]*Pull
	runs      []*CheckRun
	workflows []*WorkflowRun
	// comments holds those of all conversations, by id.
	comments map[int64]*Comment
}

// AddRepo creates a public repository over the git repository in dir.
func (s *Server) AddRepo(name, dir string) *Repo {
	defer s.lock()()
	r := &Repo{
		Name: name, Dir: dir, ID: s.nextID(), Installation: Installation, server: s, roles: map[string]string{},
		issues: map[int64]*Issue{}, pulls: map[int64]*Pull{}, comments: map[int64]*Comment{},
	}
	s.repos[name] = r
	return r
}

// SetRole gives an account a role: admin, maintain, write, triage or read.
func (r *Repo) SetRole(login, role string) {
	defer r.server.lock()()
	r.roles[login] = role
}

// Event is a webhook delivery, or the trigger of a workflow.
type Event struct {
	Name    string
	Payload []byte
}

// Event builds an event of the repository from the fields that are its own.
func (r *Repo) Event(name, action, sender string, fields Object) Event {
	payload := Object{"action": action, "sender": user(sender), "repository": r.render(), "installation": Object{"id": r.Installation}}
	maps.Copy(payload, fields)
	data, err := json.Marshal(payload)
	if err != nil {
		r.server.t.Errorf("fake GitHub: %v", err)
	}
	return Event{Name: name, Payload: data}
}

func (r *Repo) render() Object {
	owner, name, _ := strings.Cut(r.Name, "/")
	page := r.server.URL + "/" + r.Name
	return Object{
		"id": r.ID, "name": name, "full_name": r.Name, "owner": user(owner), "default_branch": "main",
		"private": r.Private, "html_url": page, "clone_url": page + ".git",
	}
}

func (r *Repo) git(args ...string) (string, bool) {
	out, err := exec.Command("git", append([]string{"-C", r.Dir, "--literal-pathspecs"}, args...)...).Output()
	return string(out), err == nil
}

// resolve gives the commit that a revision names, or "".
func (r *Repo) resolve(revision string) string {
	out, _ := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(out)
}

type changedFile struct{ path, status, blob, patch string }

func (f changedFile) render() Object {
	file := Object{"filename": f.path, "status": f.status, "sha": f.blob}
	if f.patch != "" {
		file["patch"] = f.patch
	}
	return file
}

// diff lists what head changes since it left base.
func (r *Repo) diff(base, head string) []changedFile {
	out, _ := r.git("diff", "--raw", "--no-abbrev", "--no-renames", "-z", base+"..."+head)
	var files []changedFile
	for fields := strings.Split(out, "\x00"); len(fields) > 1; fields = fields[2:] {
		meta := strings.Fields(fields[0])
		file := changedFile{path: fields[1], status: "modified", blob: meta[3]}
		switch meta[4] {
		case "A":
			file.status = "added"
		case "D":
			file.status, file.blob = "removed", meta[2]
		}
		text, _ := r.git("diff", "--no-color", "--no-ext-diff", "-U3", base+"..."+head, "--", file.path)
		if _, hunks, found := strings.Cut(text, "\n@@"); found {
			file.patch = "@@" + strings.TrimSuffix(hunks, "\n")
		}
		files = append(files, file)
	}
	return files
}

func (s *Server) handleContents() {
	s.Handle("GET /repos/{owner}/{repo}/contents/{path...}", "contents:read", func(c *Call) Reply {
		name := c.PathValue("path")
		text, found := c.Repo.git("cat-file", "blob", fmt.Sprintf("%s:%s", c.URL.Query().Get("ref"), name))
		if !found {
			return notFound()
		}
		file := Object{"type": "file", "name": path.Base(name), "path": name, "size": len(text), "encoding": "none", "content": ""}
		if len(text) <= 1<<20 {
			file["encoding"], file["content"] = "base64", base64.StdEncoding.EncodeToString([]byte(text))
		}
		return ok(file)
	})
	s.Handle("GET /repos/{owner}/{repo}/compare/{range...}", "contents:read", func(c *Call) Reply {
		base, head, _ := strings.Cut(c.PathValue("range"), "...")
		mergeBase, found := c.Repo.git("merge-base", base, head)
		if !found {
			return notFound()
		}
		files := []Object{}
		for _, f := range c.Repo.diff(base, head) {
			files = append(files, f.render())
		}
		return ok(Object{"merge_base_commit": Object{"sha": strings.TrimSpace(mergeBase)}, "files": files[:min(len(files), 300)]})
	})
}
