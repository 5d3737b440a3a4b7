package guard

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// maxReads bounds a Memory, which can never forget a read.
const maxReads = 10_000

// Memory has what one client has read in private, and where the human lets that go. It is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	reads   *policy.Reads
	origins map[string]bool
	// beyondProviders says that more has been read than the providers' own answers.
	beyondProviders bool
	// approved says, for a destination, how many of the reads the human has approved.
	approved map[string]int
	links    links
}

// NewMemory returns that of a client that has read nothing.
func NewMemory() *Memory {
	return &Memory{origins: map[string]bool{}, approved: map[string]int{}, links: newLinks()}
}

const anySite = "any site"

// destination is what an approval holds for. A site's move to HTTPS or to www is not worth a second question.
func destination(r policy.Request) string {
	if r.RunsScript() {
		return anySite
	}
	_, host, _ := strings.Cut(originOf(r.URL), "://")
	return strings.TrimPrefix(host, "www.")
}

// complete adds the reads to a request. A nil Memory has none.
func (m *Memory) complete(r policy.Request) policy.Request {
	if m == nil {
		return r
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.Reads = m.reads; len(m.approved) > 0 {
		r.Approved = m.approved[destination(r)]
	}
	return r
}

// approve covers the reads that the question was about, and none that came while it waited.
func (m *Memory) approve(r policy.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.approved[destination(r)] = max(m.approved[destination(r)], r.Reads.Len())
}

func (m *Memory) approvals() (lines []string) {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, place := range slices.Sorted(maps.Keys(m.approved)) {
		lines = append(lines, "Private pages to "+place)
	}
	return lines
}

func (m *Memory) revoke() {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		clear(m.approved)
	}
}

func (m *Memory) hasRead(origin string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.origins[origin]
}

func (m *Memory) add(origin string, isProvider bool) (isNew bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.origins[origin] {
		return false, nil
	} else if len(m.origins) >= maxReads {
		return false, fault.New(fault.TooLarge, "this client has read %d private origins, which is the limit", maxReads).Try("connect again")
	}
	m.origins[origin], m.reads, m.beyondProviders = true, m.reads.With(origin), m.beyondProviders || !isProvider
	return true, nil
}

// showsContent lists the operations that can tell the agent what a site holds.
var showsContent = []policy.Operation{
	policy.ReadContent, policy.ReadResponse, policy.Screenshot, policy.ReadCookies, policy.ReadStorage,
	policy.Download, policy.ExecuteScript, policy.RawCDP,
}

// NoteRead remembers and logs that the client is shown what is at an address, if that is private. An admission
// does this by itself, so it is only needed for what a call shows of other addresses than its own.
func (s *Scope) NoteRead(operation policy.Operation, address string) error {
	m := s.caller.Memory
	if m == nil || !slices.Contains(showsContent, operation) {
		return nil
	}
	origin := originOf(strings.TrimPrefix(address, "blob:"))
	if origin == "" || m.hasRead(origin) {
		return nil
	}
	p := s.guard.Policy().Privacy(origin)
	_, inside := s.guard.inside.Load(hostOf(origin))
	isAnswer := p.Provider && operation == policy.ReadResponse // a prompt has the profile's sign-ins, whatever the session has
	if !p.Always && !inside && !isAnswer && (s.caller.SignedIn == nil || !s.caller.SignedIn(origin, p.Provider)) {
		return nil
	}
	isNew, err := m.add(origin, p.Provider && !p.Always)
	if isNew {
		s.LogEvent("private_read", Outcome{Result: "ok", Detail: map[string]string{"origin": origin}})
	}
	return err
}

func hostOf(address string) string {
	if u, err := policy.CanonicalURL(address); err == nil {
		return u.Hostname()
	}
	return ""
}
