package web

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/render/html"
)

// format is a way to show a report.
type format struct {
	contentType string
	write       func(io.Writer, *evidence.Report) error
}

// formats goes by the ending of the link.
var formats = map[string]format{
	"":       {"text/html; charset=utf-8", html.Write},
	".json":  {"application/json", func(w io.Writer, r *evidence.Report) error { return json.NewEncoder(w).Encode(r) }},
	".patch": {"text/plain; charset=utf-8", writePatch},
}

func writePatch(w io.Writer, report *evidence.Report) (err error) {
	if len(report.Repairs) > 0 {
		_, err = io.WriteString(w, report.Repairs[0].Patch)
	}
	return err
}

// run shows a report to whoever has its link.
func (s *Server) run(w http.ResponseWriter, r *http.Request) {
	private(w)
	ending := path.Ext(r.PathValue("id"))
	id := strings.TrimSuffix(r.PathValue("id"), ending)
	format, known := formats[ending]
	var report *evidence.Report
	var err error
	if known && plainID.MatchString(id) {
		report, err = s.Report(r.Context(), id)
	}
	var page bytes.Buffer
	if report != nil {
		err = format.write(&page, report)
	}
	switch {
	case err != nil:
		s.Log.Error("showing a report", "error", err)
		say(w, http.StatusInternalServerError, "the report could not be read; try again later")
	case report == nil:
		say(w, http.StatusNotFound, "there is no such report, or it has expired; comment /verify rerun on the pull request for a new one")
	default:
		w.Header().Set("Content-Type", format.contentType)
		_, _ = page.WriteTo(w) // the reader may have left
	}
}
