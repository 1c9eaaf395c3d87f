package html_test

import (
	"bytes"
	"context"
	"encoding/json"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/render/html"
	"github.com/org/verify-action/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func samplePage(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("../testdata/report.json")
	check(t, err)
	var r evidence.Report
	check(t, json.Unmarshal(data, &r))
	var page bytes.Buffer
	check(t, html.Write(&page, &r))
	return page.Bytes()
}

func TestThePageStandsAloneAndKeepsTextAsText(t *testing.T) {
	page := string(samplePage(t))
	for _, banned := range []string{"<script", "<img", "<link", "url(", "http://", "https://", "ZgotmplZ"} {
		if strings.Contains(page, banned) {
			t.Errorf("the page holds %s", banned)
		}
	}
	executed, read, _ := strings.Cut(page, "Only read from source")
	if !strings.Contains(executed, "TestAdminOnly passes on the head") || !strings.Contains(read, "reaches auth.Check") {
		t.Error("what was executed and what was read are not apart")
	}
}

func TestInChromium(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		browser, err = exec.LookPath("google-chrome")
	}
	testkit.Need(t, "Chromium", err == nil)
	dir := t.ArtifactDir()
	page := filepath.Join(dir, "report.html")
	check(t, os.WriteFile(page, samplePage(t), 0o600))
	for scheme, setting := range map[string]string{"dark": "0", "light": "1"} {
		shot := filepath.Join(dir, scheme+".png")
		dom := browse(t, browser, "--blink-settings=preferredColorScheme="+setting, "--screenshot="+shot, "--dump-dom", "file://"+page)
		for _, want := range []string{
			"<title>Verify: unverified</title>", "&lt;script&gt;", "waived by @owner", "clean does nothing", "<b>2 of 3</b> mutants killed",
			"<small>seam</small>api.Server.ServeHTTP", "<small>through</small>api.Server.remove", "<small>effect</small>store.Store.Delete",
		} {
			if !strings.Contains(dom, want) {
				t.Errorf("the %s page lacks %s", scheme, want)
			}
		}
		data, err := os.ReadFile(shot)
		check(t, err)
		picture, err := png.Decode(bytes.NewReader(data))
		check(t, err)
		if corner, _ := color.GrayModel.Convert(picture.At(2, 2)).(color.Gray); (corner.Y > 128) != (scheme == "light") {
			t.Errorf("the %s page has brightness %d", scheme, corner.Y)
		}
	}
}

func browse(t *testing.T, browser string, args ...string) string {
	t.Helper()
	args = append(args, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--window-size=1100,2300", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var dom, log bytes.Buffer
	cmd := proc.Command(ctx, "", os.Environ(), browser, args...)
	cmd.Stdout, cmd.Stderr = &dom, &log
	if err := proc.Run(cmd); err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	return dom.String()
}
