package e2e

import (
	"bytes"
	"encoding/json"
	"image/color"
	"image/jpeg"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// The page is red only while it is private: in the human's time, and at a closed path.
const recordedPage = `<!doctype html><body style="margin: 0; background: #fff">
<button style="position: absolute; left: 400px; top: 200px; width: 100px; height: 100px; border: 0; background: #fff" aria-label=Go
  onclick="performance.mark('clicked'); fetch('/data?' + new URLSearchParams({token}), {method: 'POST', body: JSON.stringify({password})}).then(r => r.text()).then(console.log)"></button>
<script>
  const [token, password, word] = ['secret', 'secret', 'private'].map(text => text.toUpperCase());
  let moves = 0;
  onmousemove = () => moves++;
  const drawn = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  async function bePrivate() {
    document.body.style.background = '#f00'; console.log(word); performance.mark(word);
    await (await fetch('/' + word)).text(); await drawn();
    document.body.style.background = '#fff'; await drawn();
  }
  fetch('/paused').then(r => r.text()).then(bePrivate).then(() => fetch('/done'));
</script>`

func tryRecording(t *testing.T, server *testbed.Bed) {
	paused, done := make(chan struct{}), make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			w.Header().Set("Set-Cookie", "recorded=SECRET; Path=/data")
			_, _ = io.WriteString(w, recordedPage)
		case "/data":
			_, _ = io.WriteString(w, `{"fruit": "pear", "api_key": "SECRET"}`)
		case "/paused":
			_ = http.NewResponseController(w).Flush()
			select {
			case <-paused:
				_, _ = io.WriteString(w, "PRIVATE")
			case <-r.Context().Done():
			}
		case "/done":
			finish()
		}
	})
	d := &driven{Bed: server.For(t), t: t}
	d.session = d.OpenSession(nil)
	record := func(kind, action string, more args) testbed.Reply {
		return d.Must("record", withArgs(args{"session_id": d.session, "kind": kind, "action": action}, more))
	}
	record("har", "start", args{"path": "kept/session.har"})
	record("trace", "start", nil)
	starting := time.Now()
	record("video", "start", args{"cursor": true})
	started := time.Now()
	d.fails("busy", "record", args{"kind": "har", "action": "start"})
	d.do("navigate", args{"url": origin})
	d.click("button")
	d.until("console", nil, "pear")
	d.evaluate(`moves > 1 ? 'glided' : 'jumped'`, "glided")

	neighbour := driveAt(t, server, origin+"/NEIGHBOUR")
	neighbour.fails("busy", "record", args{"kind": "trace", "action": "start"}, "one trace at a time")
	d.do("pause", nil)
	close(paused)
	select {
	case <-done:
	case <-time.After(testbed.Timeout):
		t.Fatal("the page never did its private work")
	}
	d.do("resume", nil)
	d.evaluate(`(async () => { history.pushState(null, '', '/closed'); await bePrivate(); history.pushState(null, '', '/'); console.log('open again') })()`)
	wantLacks(t, d.do("console", nil, "open again")+d.do("network", nil, "/data"), "PRIVATE")

	stopping := time.Now()
	video := record("video", "stop", nil)
	checkVideo(t, video.Data["path"].(string), stopping.Sub(started), time.Since(starting))
	wantContains(t, video.Content, "It is black while")
	saved := func(kind string, into any) string {
		text, err := os.ReadFile(record(kind, "stop", nil).Data["path"].(string))
		if err != nil || json.Unmarshal(text, into) != nil {
			t.Fatalf("the %s is not JSON (%v)", kind, err)
		}
		for _, word := range []string{"SECRET", "PRIVATE", "NEIGHBOUR", "/closed"} {
			if at := bytes.Index(text, []byte(word)); at >= 0 {
				t.Errorf("the %s has %s", kind, text[max(0, at-300):min(len(text), at+100)])
			}
		}
		return string(text)
	}
	var trace struct{ TraceEvents []struct{ Name string } }
	wantContains(t, saved("trace", &trace), origin+"/data?token=[masked]")
	for _, name := range []string{"TracingStartedInBrowser", "ParseHTML", "EventDispatch", "clicked"} {
		if !slices.Contains(trace.TraceEvents, struct{ Name string }{name}) {
			t.Errorf("the trace has no %s", name)
		}
	}
	var archive har
	saved("har", &archive)
	archive.check(t, origin)
	if _, err := os.Stat(filepath.Join(server.Home, "artifacts", "kept", "session.har")); err != nil {
		t.Error(err)
	}
	d.do("session_close", nil)
}

type har struct {
	Log struct {
		Version string
		Entries []struct {
			StartedDateTime time.Time
			Time            float64
			Request         struct {
				URL      string
				PostData struct{ Text string }
			}
			Response struct {
				Status  int
				Content struct{ Text string }
			}
		}
	}
}

func (h har) check(t *testing.T, origin string) {
	var lines []string
	for _, e := range h.Log.Entries {
		if e.Time > 0 && time.Since(e.StartedDateTime).Abs() < time.Hour {
			lines = append(lines, strings.Join([]string{h.Log.Version, e.Request.URL, e.Request.PostData.Text, strconv.Itoa(e.Response.Status), e.Response.Content.Text}, " "))
		}
	}
	wantContains(t, strings.Join(lines, "\n"), "1.2 "+origin+"/  200 <!doctype html>",
		origin+`/data?token=[masked] {"password":"[masked]"} 200 {"fruit": "pear", "api_key": "[masked]"}`)
}

func checkVideo(t *testing.T, path string, least, most time.Duration) {
	probe := exec.Command("ffprobe", "-v", "error", "-count_frames", "-of", "json", "-show_entries", "format=duration:stream=codec_name,width,nb_read_frames:packet=pts_time,pos,size", path)
	var complaints strings.Builder
	probe.Stderr = &complaints
	out, err := probe.Output()
	var found struct {
		Format struct {
			Duration float64 `json:",string"`
		}
		Streams []struct {
			Codec   string `json:"codec_name"`
			Width   int
			Decoded int `json:"nb_read_frames,string"`
		}
		Packets []struct {
			At  float64 `json:"pts_time,string"`
			Pos int     `json:",string"`
		}
	}
	if err != nil || json.Unmarshal(out, &found) != nil || complaints.Len() > 0 || len(found.Streams) != 1 || len(found.Packets) == 0 {
		t.Fatalf("ffprobe: %v\n%s%s", err, &complaints, out)
	}
	stream, length := found.Streams[0], found.Format.Duration
	if stream.Codec != "mjpeg" || stream.Width != 640 || stream.Decoded != len(found.Packets) {
		t.Errorf("the stream is %+v, in %d packets", stream, len(found.Packets))
	}
	if last := found.Packets[len(found.Packets)-1].At; length < least.Seconds()-0.1 || length > most.Seconds()+0.1 || length-last > 0.1 {
		t.Errorf("the video lasts %g s and its last picture is at %g s; want %s to %s", length, last, least, most)
	}
	file, _ := os.ReadFile(path)
	cursor := false
	for _, packet := range found.Packets {
		rest := file[packet.Pos:]
		picture, err := jpeg.Decode(bytes.NewReader(rest[bytes.Index(rest, []byte{0xff, 0xd8}):]))
		if err != nil {
			t.Fatal(err)
		}
		ground, arrow := color.RGBAModel.Convert(picture.At(300, 10)).(color.RGBA), color.RGBAModel.Convert(picture.At(454, 262)).(color.RGBA)
		if cursor = cursor || ground.G > 200 && arrow.G < 80; ground.R > 200 && ground.G < 80 {
			t.Errorf("the picture at %g s shows the page while it was private", packet.At)
		}
	}
	if !cursor {
		t.Error("no picture has the cursor on the button")
	}
}
