package junit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/verify-action/internal/junit"
	"github.com/org/verify-action/mutation"
)

func TestParse(t *testing.T) {
	for xml, want := range map[string]string{
		`<testsuite name="s"><testcase name="a"/></testsuite>`:                                           "s::a passed",
		"\ufeff<?xml version='1.0' encoding='ISO-8859-1'?><testsuites><testcase name='a'/></testsuites>": "a passed",
		`log <&> line
		<testsuites><testsuite name="o"><testsuite name="i"><testcase name="a"><skipped/></testcase></testsuite></testsuite></testsuites> done <`: "o.i::a skipped",
		`<testsuite><testcase classname="A" name="a"/><testcase classname="B" name="a"><failure/></testcase></testsuite>`: "A::a passed, B::a failed",
		`<testsuite><testcase name="a"><failure type="NoMethodError"/></testcase><testcase name="b"><error/></testcase>
		<testcase name="c"><failure type="AssertionError" message="expected TypeError"/></testcase><testcase name="d" status="notrun"/></testsuite>`: "a crashed, b crashed, c failed, d skipped",
		"<testsuite><testcase name='a'><failure>\x1b[31mred</failure></testcase></testsuite>": "a failed",
		`<testsuite><testcase name="a"/>`: "it is not JUnit XML",
		`<html/>`:                         "it holds no <testsuite>",
	} {
		cases, err := junit.Parse([]byte(xml))
		var got []string
		for _, c := range cases {
			got = append(got, c.ID()+" "+string(c.Status))
		}
		if strings.Join(got, ", ") != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s gave %q, %v; want %s", xml, got, err, want)
		}
	}
}

func TestLocate(t *testing.T) {
	tree := fstest.MapFS{
		"LiftTest.java": {Data: []byte(`class Doors {
    // verifies: AC-1
    @Test
    void opens()
    {
        // verifies: AC-2
    }

    // verifies: AC-9
    void filteredOut() {}
}
class Bells {
    void opens() {
        ring(); // verifies: AC-3
    }
}`)},
		"lift_spec.rb": {Data: []byte("describe Lift do\n  # verifies: AC-4\n  it 'stops at floors' do\n  end\nend")},
	}
	cases := []junit.Case{
		{Class: "app.Doors", Name: "opens()"}, {Class: "app.Bells", Name: "opens[1]"},
		{Class: "spec", Name: "Lift stops at floors"}, {Class: "app.Other", Name: "opens"},
	}
	var got []string
	for _, test := range junit.Locate(cases, tree, []string{"LiftTest.java", "lift_spec.rb"}) {
		tags := ""
		for _, c := range test.Comments {
			_, tag, _ := strings.Cut(c.Text, "verifies:")
			tags += tag
		}
		got = append(got, fmt.Sprintf("%s:%d%s", test.File, test.Line, tags))
	}
	if want := []string{"LiftTest.java:4 AC-1 AC-2", "LiftTest.java:13 AC-3", "lift_spec.rb:3 AC-4", ":0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStaleReportIsNoEvidence(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "old.xml"), []byte(`<testsuite><testcase name="a"/></testsuite>`), 0o600); err != nil {
		t.Fatal(err)
	}
	suite := junit.Suite{Dir: dir, Env: os.Environ(), Argv: []string{"true"}, Reports: []string{"*.xml"}}
	if result, err := suite.Run(t.Context(), mutation.Trial{Test: "a"}); err != nil || result.Status != mutation.NotRun {
		t.Errorf("got %+v, %v", result, err)
	}
}
