package main

import (
	"runtime/debug"
	"testing"
)

func TestEachKindOfBuildReportsWhatGoRecorded(t *testing.T) {
	inClone := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.time", Value: "2026-01-02T03:04:05Z"}}
	for _, c := range []struct {
		recorded string
		settings []debug.BuildSetting
		want     build
	}{
		{"(devel)", nil, build{version: "dev"}},
		{"v1.2.0", nil, build{version: "v1.2.0"}},
		{"v1.2.0", inClone, build{"v1.2.0", "abc", "2026-01-02T03:04:05Z"}},
		{"v1.2.1-0.20260102030405-0123456789ab", nil, build{"v1.2.1-0.20260102030405-0123456789ab", "0123456789ab", "2026-01-02T03:04:05Z"}},
	} {
		if got := buildFrom(&debug.BuildInfo{Main: debug.Module{Version: c.recorded}, Settings: c.settings}); got != c.want {
			t.Errorf("%s: want %v, got %v", c.recorded, c.want, got)
		}
	}
}
