package e2e

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

const (
	question     = "Why are there two tides a day?"
	firstPart    = "The moon pulls the near side of the sea harder than the earth."
	bothParts    = firstPart + "\n\nIt pulls the far side less, so a second bulge is left behind there."
	openingWords = "Let me look that up before I answer."
)

func TestAnswerIsWholeAndSentOnce(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	dir := t.TempDir()
	trials := slices.Concat(silenceTrials(), endingTrials(), ownAnswerTrials(), failureTrials(), sendingTrials(), fileTrials(dir), modelTrials())
	runTrials(t, 10, trials, "--allow-dir", dir)
}

// answers is a trial in which the whole answer must come back, whatever the script does to it.
func answers(s sites.Script) func(*lane) {
	return func(l *lane) {
		s := s
		s.Answer = cmp.Or(s.Answer, bothParts)
		wantAnswer(l, l.ask(s, question), strings.TrimSpace(s.Preamble+"\n\n"+s.Answer))
		l.wantSent(question)
	}
}

func midway(silence time.Duration) []sites.Pause {
	return []sites.Pause{{At: len(firstPart), For: silence}}
}

// silenceTrials come first, as they take longest.
func silenceTrials() []trial {
	const long = 12 * time.Second // more than silence alone is ever given
	return []trial{
		{"a turn that lacks the marker of earlier ones is unconfirmed, and can be read again", "grok", func(l *lane) {
			address := l.seed("Hello", "An earlier answer.")
			reply := l.ask(sites.Script{Answer: bothParts, NoFinishedMark: true}, question, args{"conversation_url": address})
			l.wantUnconfirmed(reply, bothParts, "the site to mark this turn finished")
			l.web.Script(l.site, sites.Script{})
			wantAnswer(l, l.finish(l.bed.Call("result", args{"conversation_url": reply.Conversation})), bothParts)
			l.wantSent(question)
		}},
		{"an answer whose marker has gone is taken on its stream's word", "mistral", func(l *lane) {
			reply := l.ask(sites.Script{Answer: bothParts, NoFinishedMark: true}, question)
			wantAnswer(l, reply, bothParts)
			if !slices.Contains(reply.Drift, "finished") {
				l.Errorf("drift: %v", reply.Drift)
			}
		}},
		{"a long silence in a stream", "bare-copilot", answers(sites.Script{NoStop: true, Pauses: midway(long)})},
		{"a long silence on a socket", "bare-perplexity", answers(sites.Script{WebSocket: true, NoStop: true, Pauses: midway(long)})},
		{"a long silence between polls", "bare-mistral", answers(sites.Script{Wire: sites.Polled, NoStop: true, Pauses: midway(long)})},
		{"a gap with no stop control on a socket", "bare-grok", answers(sites.Script{WebSocket: true, NoStopInGaps: true, ChunkDelay: 500 * time.Millisecond, Pauses: midway(6 * time.Second)})},
		{"a silence in traffic that cannot be read", "bare-deepseek", answers(sites.Script{Opaque: true, NoStop: true, Pauses: midway(7 * time.Second)})},
	}
}

func endingTrials() []trial {
	const gap = 3 * time.Second
	return []trial{
		{"a pause is not the end", "copilot bare-grok", answers(sites.Script{NoStopInGaps: true, Pauses: midway(gap)})},
		{"on an unreadable socket only the marker ends it", "perplexity",
			answers(sites.Script{WebSocket: true, Opaque: true, NoStop: true, Pauses: midway(gap)})},
		{"an early action bar is not the end", "deepseek bare-mistral", answers(sites.Script{EarlyActionBar: true, NoStopInGaps: true, Pauses: midway(gap)})},
		{"on an unreadable socket an early marker leaves no proof", "copilot", func(l *lane) {
			s := sites.Script{Answer: bothParts, WebSocket: true, Opaque: true, EarlyActionBar: true, NoStop: true, FirstDelay: time.Second, Pauses: midway(gap)}
			l.wantUnconfirmed(l.ask(s, question), bothParts, "any sign")
		}},
		{"a gap after the first letter is not the end", "bare-copilot",
			answers(sites.Script{Answer: "I think it is the moon.", NoStopInGaps: true, Pauses: []sites.Pause{{At: 1, For: gap}}})},
		{"a one-letter answer is whole", "chatgpt bare-perplexity", answers(sites.Script{Answer: "I", NoStopInGaps: true, LateTurn: true, FirstDelay: time.Second})},
		{"a preamble is not the answer, though no request is open", "perplexity",
			answers(sites.Script{Preamble: openingWords, SecondRequest: true, NoStopInGaps: true, Work: sites.Pause{For: 5 * time.Second}})},
		{"a preamble is not the answer while a stop control shows", "bare-mistral", answers(sites.Script{Preamble: openingWords, SecondRequest: true, Work: sites.Pause{For: 5 * time.Second}})},
		{"thinking is left out", "notebooklm claude bare-deepseek", answers(sites.Script{FirstDelay: time.Second, NoStopInGaps: true})},
		{"a status line in Spanish is not the answer", "notebooklm",
			answers(sites.Script{Language: "es", Status: []string{"Escaneando el texto…"}, StatusDelay: gap, NoStopInGaps: true})},
		{"nothing is clicked while waiting, in any language", "chatgpt gemini bare-claude", func(l *lane) {
			language := map[string]string{"chatgpt": "zh", "gemini": "ja", "claude": "es"}[l.site]
			answers(sites.Script{Language: language, Pauses: midway(time.Second)})(l)
		}},
		{"typing on after the stream", "deepseek bare-copilot", answers(sites.Script{TypeOn: gap, EarlyActionBar: true})},
		{"typing on after a stream that cannot be read", "bare-perplexity", answers(sites.Script{TypeOn: gap, Opaque: true})},
		{"a pause in a stream of bare text", "bare-deepseek", answers(sites.Script{Wire: sites.BareText, NoStop: true, Pauses: midway(gap)})},
		{"an answer in events on a channel that was open before, and a receipt that is never read", "bare-notebooklm", func(l *lane) {
			reply := l.ask(sites.Script{Answer: bothParts, Wire: sites.Standing, NoStop: true, NoFinishedMark: true, Pauses: midway(gap)}, question)
			wantAnswer(l, reply, bothParts)
		}},
		{"an answer over a socket", "gemini", answers(sites.Script{WebSocket: true})},
		{"a renamed request", "claude", answers(sites.Script{AnswerPath: "/v9/talk", EarlyActionBar: true, NoStopInGaps: true, Pauses: midway(time.Second)})},
	}
}

func ownAnswerTrials() []trial {
	twice := func(s sites.Script, first, second string) func(*lane) {
		return func(l *lane) {
			l.keepTab()
			s := s
			s.Answer = first
			wantAnswer(l, l.ask(s, question), first)
			s.Answer, s.LateTurn, s.NoStopInGaps, s.FirstDelay = second, true, true, time.Second
			wantAnswer(l, l.ask(s, question), second)
			l.wantSent(question, question)
		}
	}
	return []trial{
		{"the previous answer is not this prompt's", "gemini bare-chatgpt", twice(sites.Script{WebSocket: true}, firstPart, "Because of the moon.")},
		{"the same answer twice", "mistral", twice(sites.Script{}, firstPart, firstPart)},
		{"a virtual list", "claude bare-grok", twice(sites.Script{VirtualList: true}, firstPart, "Because of the moon.")},
		{"history that loads late is not the answer", "notebooklm", func(l *lane) {
			address := l.seed(question, "An old introduction.")
			s := sites.Script{Answer: bothParts, HistoryDelay: 2 * time.Second, FirstDelay: 3 * time.Second, Status: []string{}}
			wantAnswer(l, l.ask(s, question, args{"conversation_url": address}), bothParts)
			l.wantSent(question)
		}},
		{"history with the same prompt that comes with the send is not the answer", "notebooklm bare-chatgpt", func(l *lane) {
			reply := l.ask(sites.Script{Answer: bothParts, HistoryAtSend: true}, question, args{"conversation_url": l.seed(question, "An old introduction.")})
			wantAnswer(l, reply, bothParts)
			l.wantSent(question)
		}},
		{"an answer that repeats the prompt", "bare-grok", answers(sites.Script{Answer: question})},
		{"a page that never shows the prompt", "copilot", answers(sites.Script{HideUserTurn: true})},
		{"the lasting address is stored when it comes", "chatgpt", func(l *lane) {
			reply := l.ask(sites.Script{Answer: firstPart, AddressDelay: 4 * time.Second}, question)
			wantAnswer(l, reply, firstPart)
			testbed.Until(l, "the run to have an address", func() bool {
				reply = l.bed.Call("result", args{"run_id": reply.RunID})
				return reply.Conversation != ""
			})
			if path.Base(reply.Conversation) != l.web.Received(l.site)[0].Conversation {
				l.Errorf("stored the address %s", reply.Conversation)
			}
		}},
		{"an answer does not wait for an address", "chatgpt", func(l *lane) {
			reply := l.ask(sites.Script{Answer: firstPart, NoAddress: true}, question)
			wantAnswer(l, reply, firstPart)
			wantLacks(l, reply.Content, "conversation_url")
		}},
	}
}

func failureTrials() []trial {
	fails := func(s sites.Script, partial string, says ...string) func(*lane) {
		return func(l *lane) {
			s := s
			s.Answer = cmp.Or(s.Answer, bothParts)
			l.wantFailure(l.ask(s, question), "provider_error", partial, says...)
			l.wantSent(question)
		}
	}
	const apology = "Something went wrong on our side."
	cut := len(firstPart)
	return []trial{
		{"a site's error ends the wait, and Retry is not pressed", "gemini bare-claude", fails(sites.Script{Error: apology, ErrorAt: cut}, firstPart, apology, "**Partial**")},
		{"an error that only the page shows", "bare-gemini", fails(sites.Script{Error: apology, ErrorAt: cut, Opaque: true}, firstPart, apology)},
		{"an error in Japanese, before any text", "deepseek", fails(sites.Script{Language: "ja", Error: "混み合っています"}, "", "混み合っています")},
		{"an error that only the stream tells of", "bare-notebooklm", fails(sites.Script{Error: apology, ErrorAt: cut, HideError: true}, firstPart, apology)},
		{"a refused request", "perplexity", fails(sites.Script{HTTPStatus: http.StatusBadGateway}, "", "Something went wrong")},
		{"a cut stream", "mistral bare-claude", fails(sites.Script{CutAt: cut}, firstPart, "was cut", "**Partial**")},
		{"a cut stream that cannot be read", "bare-chatgpt", fails(sites.Script{CutAt: cut, Opaque: true}, firstPart, "was cut")},
		{"a cut socket", "bare-gemini", fails(sites.Script{CutAt: cut, WebSocket: true}, firstPart, "was cut")},
		{"a cut stream of bare text", "bare-copilot", fails(sites.Script{CutAt: cut, Wire: sites.BareText}, firstPart, "was cut")},
		{"a socket of the prompt's own that closes early", "bare-grok", fails(sites.Script{CutAt: cut, Wire: sites.OwnSocket}, firstPart, "was cut")},
		{"a stream that ends in good order without its last event", "bare-perplexity", fails(sites.Script{CutAt: cut, CleanCut: true}, firstPart, "was cut")},
		{"a poll that fails after one letter", "grok", fails(sites.Script{Answer: "Yes, twice.", CutAt: 1, Wire: sites.Polled}, "Y", "HTTP 502")},
		{"the same error twice, beside the conversation", "gemini", func(l *lane) {
			l.keepTab()
			for range 2 {
				reply := l.ask(sites.Script{Answer: bothParts, Error: apology, ErrorAt: cut, Opaque: true, FirstDelay: time.Second}, question)
				l.wantFailure(reply, "provider_error", firstPart, apology)
			}
		}},
		{"a poll that fails", "bare-deepseek", fails(sites.Script{CutAt: cut, Wire: sites.Polled}, firstPart, "HTTP 502")},
	}
}
