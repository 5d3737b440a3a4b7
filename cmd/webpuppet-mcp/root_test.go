package main

import (
	"strings"
	"testing"
)

func TestAWrongCountOfArgumentsIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		"login":             "PROVIDER|ADDRESS is missing; usage: webpuppet-mcp login PROVIDER|ADDRESS",
		"prompt":            "PROVIDER is missing",
		"policy check":      "OPERATION is missing; usage: webpuppet-mcp policy check OPERATION [URL]",
		"runs show":         "RUN_ID is missing",
		"runs search":       "TEXT is missing",
		"prompt a b c":      `"c" is one argument too many`,
		"doctor a b":        `"b" is one argument too many`,
		"doctor":            "",
		"prompt a":          "",
		"prompt a b":        "",
		"runs search a b c": "",
	} {
		cmd, args, err := rootCommand().Find(strings.Fields(line))
		if err == nil {
			err = cmd.ValidateArgs(args)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestHelpWorksBesideAnyFlag(t *testing.T) {
	for given, want := range map[string]string{
		"--bogus --help": "--help", "--policy --help": "--help", "--policy secure runs list --limit x --help": "runs list --help",
		"--help prompt": "prompt --help", "prompt claude -- --help": "prompt claude -- --help",
	} {
		if got := strings.Join(helpFirst(rootCommand(), strings.Fields(given)), " "); got != want {
			t.Errorf("%s: got %q", given, got)
		}
	}
}
