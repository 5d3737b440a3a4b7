package host

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/atomicfile"
)

// place is the path, less its extension, of one host's files. Each build has its own, so that no client meets a host
// of another version. Two hosts of a profile share it as any processes do, through its lease.
type place string

func placeOf(data, profile, build string) place {
	// Builds that are not of a commit all have one name.
	if program, err := os.Executable(); err == nil && (strings.HasPrefix(build, "dev") || strings.Contains(build, "dirty")) {
		if info, err := os.Stat(program); err == nil {
			build += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	digest := sha256.Sum256([]byte(build))
	return place(filepath.Join(app.Paths{Data: data}.Hosts(), fmt.Sprintf("%s-%x", profile, digest[:4])))
}

func (p place) lock() *flock.Flock { return flock.New(string(p) + ".lock") }

func (p place) logFile() string { return string(p) + ".log" }

// isTaken reports whether a host is there, which may be starting or stopping.
func (p place) isTaken() bool {
	probe := p.lock()
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// record says where a host listens. One that was killed leaves it behind.
type record struct {
	PID     int    `json:"pid"`
	Address string `json:"address"`
}

func (p place) recordFile() string { return string(p) + ".json" }

func (p place) read() (r record, err error) {
	data, err := os.ReadFile(p.recordFile())
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func (p place) write(r record) error {
	data, _ := json.Marshal(r) // of a number and a string
	return atomicfile.Write(p.recordFile(), data)
}

// Running returns the process ids of a home's hosts.
func Running(paths app.Paths) (pids []int) {
	entries, _ := os.ReadDir(paths.Hosts())
	for _, entry := range entries {
		if name, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord {
			p := place(filepath.Join(paths.Hosts(), name))
			if r, err := p.read(); err == nil && p.isTaken() {
				pids = append(pids, r.PID)
			}
		}
	}
	return pids
}
