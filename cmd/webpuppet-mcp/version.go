package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// A release sets these through the linker.
var releaseVersion, releaseCommit, releaseDate string

// pseudoVersion is what `go install` calls a commit that has no tag.
var pseudoVersion = lazy.Regexp(`[-.](\d{14})-([0-9a-f]{12})`)

// build identifies the binary. Its date is the commit's, so that builds are reproducible.
type build struct{ version, commit, date string }

func version() string { return thisBuild().version }

func thisBuild() build {
	if releaseVersion != "" {
		return build{releaseVersion, releaseCommit, releaseDate}
	}
	info, _ := debug.ReadBuildInfo()
	return buildFrom(cmp.Or(info, &debug.BuildInfo{}))
}

func buildFrom(info *debug.BuildInfo) build {
	b := build{version: info.Main.Version}
	if b.version == "" || b.version == "(devel)" {
		b.version = "dev"
	}
	if parts := pseudoVersion().FindStringSubmatch(b.version); parts != nil {
		date, _ := time.Parse("20060102150405", parts[1])
		b.commit, b.date = parts[2], date.Format(time.RFC3339)
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.commit = setting.Value
		case "vcs.time":
			b.date = setting.Value
		}
	}
	return b
}

func (b build) String() string {
	origin := ""
	if b.commit != "" {
		origin = fmt.Sprintf("commit %.12s, %s, ", b.commit, b.date)
	}
	return fmt.Sprintf("%s (%s%s, %s/%s)", b.version, origin, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
