package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompletionRefusesAnotherShell(t *testing.T) {
	root := rootCommand()
	root.SetArgs([]string{"completion", "nu"})
	if err := root.Execute(); err == nil || !strings.Contains(err.Error(), "zsh") {
		t.Errorf("got %v", err)
	}
}

func TestCompletionOffersValuesAndWritesNothing(t *testing.T) {
	home := t.TempDir()
	t.Setenv("WEBPUPPET_HOME", home)
	if err := os.MkdirAll(filepath.Join(home, "profiles", "work"), 0o700); err != nil {
		t.Fatal(err)
	}
	// The last word is cobra's directive: 0 for files, 4 for none, 16 for folders.
	for line, want := range map[string]string{
		"install cl":              "claude-desktop claude-code :4",
		"install codex ":          ":4",
		"install --config ":       ":0",
		"login ge":                "gemini :4",
		"doctor deep":             "deepseek :4",
		"prompt claude ":          ":4",
		"policy check navi":       "Navigate :4",
		"policy test a ":          ":0",
		"audit show --decision d": "denied :4",
		"--policy ":               "secure readonly permissive :0",
		"--tools pa":              "page :4",
		"demo --tools page,de":    "page,debug :4",
		"--tools al":              "all :4",
		"--profile ":              "work :4",
		"--allow-dir ":            ":16",
		"--viewport ":             ":4",
		"prompt --provider mine=http://127.0.0.1:1/ min": "mine :4",
	} {
		var out strings.Builder
		root := rootCommand()
		root.SetOut(&out)
		root.SetErr(io.Discard)
		root.SetArgs(strings.Split("__completeNoDesc "+line, " "))
		if err := root.Execute(); err != nil || strings.Join(strings.Fields(out.String()), " ") != want {
			t.Errorf("%q: want %q, got %q, %v", line, want, &out, err)
		}
	}
	if entries, _ := os.ReadDir(home); len(entries) != 1 {
		t.Errorf("completion wrote to the home: %v", entries)
	}
}
