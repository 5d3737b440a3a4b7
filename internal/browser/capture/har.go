package capture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxArchived     = 5000
	maxArchiveBytes = 32 << 20
)

// archive collects the requests for a HAR. A nil archive collects nothing.
type archive struct {
	rec       *Recorder
	admission guard.Admission
	requests  []*Request
	bodies    map[*Request]body
	bytes     int
	omitted   int
	fetching  sync.WaitGroup
}

type body struct {
	data    []byte
	missing error
}

var errArchiveFull = errors.New("the archive had reached its 32 MB of bodies")

func (rec *Recorder) startArchive(admission guard.Admission) *archive {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.archive = &archive{rec: rec, admission: admission, bodies: map[*Request]body{}}
	return rec.archive
}

// add is called with the Recorder locked.
func (a *archive) add(r *Request) {
	switch {
	case a == nil:
	case len(a.requests) >= maxArchived || a.bytes+len(r.SentBody) > 2*maxArchiveBytes:
		a.omitted++
	default:
		a.requests, a.bodies[r], a.bytes = append(a.requests, r), body{missing: errors.New("it had not ended, or there was none")}, a.bytes+len(r.SentBody)
	}
}

// fetchBody is called with the Recorder locked. It asks at once, as the browser drops a body with its page.
func (a *archive) fetchBody(r *Request) {
	if a == nil {
		return
	}
	if _, ours := a.bodies[r]; !ours {
		return
	}
	if a.bodies[r] = (body{missing: errArchiveFull}); a.bytes >= maxArchiveBytes {
		return
	}
	ended := *r
	a.fetching.Go(func() {
		data, err := a.rec.Body(a.rec.life, ended)
		a.rec.mu.Lock()
		defer a.rec.mu.Unlock()
		if a.bytes+len(data) <= maxArchiveBytes {
			a.bodies[r], a.bytes = body{data, err}, a.bytes+len(data)
		}
	})
}

func (a *archive) release() {
	a.rec.mu.Lock()
	defer a.rec.mu.Unlock()
	if a.rec.archive == a {
		a.rec.archive = nil
	}
}

type object = map[string]any

func (a *archive) finish(ctx context.Context, out io.Writer, mask func(string) string) (saved Saved, err error) {
	a.release()
	a.fetching.Wait()
	entries, pages, pageIDs, refused := []object{}, []object{}, map[Source]string{}, 0
	for _, live := range a.requests {
		a.rec.mu.Lock()
		r := *live
		a.rec.mu.Unlock()
		if a.admission.Renew(ctx, policy.ReadContent, r.Page) != nil || r.Frame != r.Page && a.admission.Renew(ctx, policy.ReadContent, r.Frame) != nil {
			refused++
			continue
		}
		load := Source{Load: r.Load, tab: r.tab}
		if pageIDs[load] == "" {
			pageIDs[load] = fmt.Sprint("page_", len(pages)+1)
			pages = append(pages, object{"id": pageIDs[load], "title": mask(r.Page), "startedDateTime": harTime(r.Started), "pageTimings": object{}})
		}
		content := a.bodies[live]
		if content.missing == nil && a.admission.Renew(ctx, policy.ReadContent, strings.TrimPrefix(r.URL, "blob:")) != nil {
			content = body{missing: errors.New("the policy does not allow reading that address")}
		}
		entry := harEntry(r, content, mask)
		entry["pageref"] = pageIDs[load]
		entries = append(entries, entry)
	}
	saved.Summary = fmt.Sprintf("%d requests of %d pages", len(entries), len(pages))
	if refused > 0 {
		saved.Notes = append(saved.Notes, fmt.Sprintf("%d requests are left out, as reading their pages is denied or was not approved.", refused))
	}
	if a.omitted > 0 {
		saved.Notes = append(saved.Notes, fmt.Sprintf("It was full, and %d later requests are left out.", a.omitted))
	}
	creator := object{"name": "webpuppet-mcp", "version": "unknown"}
	if build, ok := debug.ReadBuildInfo(); ok {
		creator["version"] = build.Main.Version
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return saved, errors.Join(ctx.Err(), unwritable(encoder.Encode(object{"log": object{"version": "1.2", "creator": creator, "pages": pages, "entries": entries}})))
}

func harTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func harEntry(r Request, content body, mask func(string) string) object {
	address, version := mask(r.URL), strings.ToUpper(cmp.Or(r.protocol, "unknown"))
	request := object{
		"method": r.Method, "url": address, "httpVersion": version, "headers": maskAll(r.Sent, mask), "queryString": queryOf(address),
		"cookies": []Header{}, "headersSize": -1, "bodySize": len(r.SentBody),
	}
	if r.SentBody != "" || r.SentTruncated {
		sent := object{"mimeType": headerValue(r.Sent, "content-type"), "text": mask(r.SentBody)}
		if request["postData"] = sent; r.SentTruncated {
			request["bodySize"], sent["comment"] = -1, "the body is not whole"
		}
	}
	timings, total := harTimings(r)
	entry := object{
		"startedDateTime": harTime(r.Started), "time": total, "timings": timings, "cache": object{}, "_resourceType": r.Type, "request": request,
		"response": object{
			"status": r.Status, "statusText": mask(r.StatusText), "httpVersion": version, "headers": maskAll(r.Received, mask), "cookies": []Header{},
			"content": harContent(r, content, mask), "redirectURL": mask(headerValue(r.Received, "location")),
			"headersSize": -1, "bodySize": -1, "_transferSize": r.Bytes,
		},
	}
	if r.Failure != "" {
		entry["comment"] = mask(r.Failure)
	}
	return entry
}

// IsText reports whether a body can be shown as it is.
func IsText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// harContent leaves out a binary body that is not media, as no mask can see into it.
func harContent(r Request, b body, mask func(string) string) object {
	content := object{"size": len(b.data), "mimeType": cmp.Or(r.MIMEType, "x-unknown")}
	switch kind, _, _ := strings.Cut(r.MIMEType, "/"); {
	case b.missing != nil:
		content["comment"] = "no body: " + b.missing.Error()
	case IsText(b.data):
		content["text"] = mask(string(b.data))
	case kind == "image" || kind == "font" || kind == "audio" || kind == "video":
		content["text"], content["encoding"] = base64.StdEncoding.EncodeToString(b.data), "base64"
	default:
		content["comment"] = "no body: it is binary, and cannot be masked"
	}
	return content
}

func maskAll(headers []Header, mask func(string) string) []Header {
	list := []Header{}
	for _, h := range headers {
		list = append(list, Header{h.Name, mask(h.Value)})
	}
	return list
}

func queryOf(address string) []Header {
	list := []Header{}
	_, query, _ := strings.Cut(address, "?")
	unescape := func(text string) string {
		plain, _ := url.QueryUnescape(text)
		return cmp.Or(plain, text)
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			list = append(list, Header{unescape(name), unescape(value)})
		}
	}
	return list
}

// harTimings returns a request's phases in milliseconds, and their sum. -1 marks one that it did not have.
func harTimings(r Request) (phases map[string]float64, total float64) {
	took := float64(r.Took.Microseconds()) / 1000
	phases = map[string]float64{"blocked": -1, "dns": -1, "connect": -1, "ssl": -1, "send": 0, "wait": took, "receive": 0}
	if t := r.timing; t != nil && t.SendStart >= 0 && !r.Cached {
		queued, first := max(0, (t.RequestTime-r.clock)*1000), t.SendStart
		for name, span := range map[string][2]float64{"dns": {t.DNSStart, t.DNSEnd}, "connect": {t.ConnectStart, t.ConnectEnd}, "ssl": {t.SslStart, t.SslEnd}} {
			if span[0] >= 0 {
				phases[name], first = max(0, span[1]-span[0]), min(first, span[0])
			}
		}
		phases["blocked"], phases["send"] = queued+first, max(0, t.SendEnd-t.SendStart)
		phases["wait"], phases["receive"] = max(0, t.ReceiveHeadersEnd-t.SendEnd), max(0, took-queued-t.ReceiveHeadersEnd)
	}
	for name, length := range phases {
		if phases[name] = math.Round(length*1000) / 1000; length > 0 && name != "ssl" { // ssl is a part of connect
			total += phases[name]
		}
	}
	return phases, math.Round(total*1000) / 1000
}
