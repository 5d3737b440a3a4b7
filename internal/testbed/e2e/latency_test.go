package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// BenchmarkLastChangeToResult reports the median time from the page's last change to the client
// having the result, over the providers in turn.
func BenchmarkLastChangeToResult(b *testing.B) {
	web, bed := startSites(b)
	var times []time.Duration
	for b.Loop() {
		for _, provider := range chatProviders {
			web.Forget(provider)
			session := bed.OpenSession(nil) // keeps the page until it has said when it last changed
			a := promptFor(web, provider, question)
			a["session_id"] = session
			reply := bed.Call("prompt", a)
			returned := time.Now()
			wantAnswer(b, reply, sites.RichAnswer)
			testbed.Until(b, "the page to settle", func() bool { return !web.Received(provider)[0].LastChange.IsZero() })
			times = append(times, returned.Sub(web.Received(provider)[0].LastChange))
			bed.Must("session_close", args{"session_id": session})
		}
	}
	holdMedianTo(b, times, 400*time.Millisecond)
}

// BenchmarkLargePrompt reports the median time from the call to the site having 200 KB in 4,000
// lines, in a conversation that is open, for each kind of editor.
func BenchmarkLargePrompt(b *testing.B) {
	web, server := startSites(b)
	for _, provider := range []string{"claude", "gemini", "perplexity", "copilot"} {
		b.Run(provider, func(b *testing.B) {
			bed := server.For(b)
			web.Script(provider, sites.Script{Answer: "Got it."})
			var times []time.Duration
			for b.Loop() {
				session := bed.OpenSession(nil)
				bed.Must("prompt", args{"provider": provider, "message": question, "session_id": session})
				web.Forget(provider)
				called := time.Now()
				wantAnswer(b, bed.Call("prompt", args{"provider": provider, "message": largePrompt(), "session_id": session}), "Got it.")
				wantSent(b, web, provider, largePrompt())
				times = append(times, web.Received(provider)[0].Time.Sub(called))
				bed.Must("session_close", args{"session_id": session})
			}
			holdMedianTo(b, times, 5*time.Second)
		})
	}
}

func holdMedianTo(b *testing.B, times []time.Duration, target time.Duration) {
	slices.Sort(times)
	median := times[len(times)/2]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(median.Milliseconds()), "median-ms")
	b.ReportMetric(float64(times[len(times)-1].Milliseconds()), "worst-ms")
	if median > target {
		b.Errorf("the median is %s, and the target %s", median, target)
	}
}
