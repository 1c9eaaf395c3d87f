package fake

import (
	"slices"
	"strings"
	"time"
)

const maxLabelName = 50

type labelEvent struct {
	id                 int64
	kind, actor, label string
	at                 time.Time
}

func (e labelEvent) render() Object {
	event := Object{"id": e.id, "event": e.kind, "created_at": e.at.Format(time.RFC3339), "label": Object{"name": e.label}}
	if e.actor != "" {
		event["actor"] = user(e.actor)
	}
	return event
}

// Label puts a label on. An empty actor gives an event with none.
func (i *Issue) Label(actor, name string) Event { return i.changeLabel("labeled", actor, name) }

// Unlabel takes a label off.
func (i *Issue) Unlabel(actor, name string) Event { return i.changeLabel("unlabeled", actor, name) }

// Labels lists the labels that are on.
func (i *Issue) Labels() []string {
	defer i.repo.server.lock()()
	return slices.Clone(i.labels)
}

func (i *Issue) changeLabel(kind, actor, name string) Event {
	defer i.repo.server.lock()()
	i.setLabel(kind, actor, name)
	return i.event(kind, actor, Object{"label": Object{"name": name}})
}

// setLabel reports whether it changed anything.
func (i *Issue) setLabel(kind, actor, name string) bool {
	at := slices.IndexFunc(i.labels, func(l string) bool { return strings.EqualFold(l, name) })
	switch {
	case kind == "labeled" && at < 0:
		i.labels = append(i.labels, name)
	case kind == "unlabeled" && at >= 0:
		i.labels = slices.Delete(i.labels, at, at+1)
	default:
		return false
	}
	i.timeline = append(i.timeline, labelEvent{i.repo.server.nextID(), kind, actor, name, now()})
	return true
}

func (i *Issue) renderLabels() []Object {
	labels := []Object{}
	for _, name := range i.labels {
		labels = append(labels, Object{"name": name})
	}
	return labels
}

func (s *Server) handleLabels() {
	s.handleIssue("POST", "/labels", "pull_requests:write", func(c *Call, i *Issue) Reply {
		var names []string
		c.Decode(&names)
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return len(name) > maxLabelName }) {
			return invalid("Validation Failed")
		}
		for _, name := range names {
			i.setLabel("labeled", c.Grant.login(), name)
		}
		return ok(i.renderLabels())
	})
	s.handleIssue("DELETE", "/labels/{name}", "pull_requests:write", func(c *Call, i *Issue) Reply {
		if !i.setLabel("unlabeled", c.Grant.login(), c.PathValue("name")) {
			return notFound()
		}
		return ok(i.renderLabels())
	})
	for _, below := range []string{"/timeline", "/events"} {
		s.handleIssue("GET", below, "pull_requests:read", func(c *Call, i *Issue) Reply {
			return page(c, i.timeline, labelEvent.render)
		})
	}
}
