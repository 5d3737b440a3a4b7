package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

func sendingTrials() []trial {
	arrives := func(s sites.Script, prompt string) func(*lane) {
		return func(l *lane) {
			s := s
			s.Answer = firstPart
			wantAnswer(l, l.ask(s, prompt), firstPart)
			l.wantSent(prompt)
			if got := l.web.Received(l.site)[0]; got.Keys > 20 || len(got.Files) > 0 {
				l.Errorf("the prompt took %d key events and came with %d files", got.Keys, len(got.Files))
			}
		}
	}
	refused := func(s sites.Script, prompt, says string) func(*lane) {
		return func(l *lane) {
			l.wantFailure(l.ask(s, prompt), "provider_error", "", says, "nothing was sent")
			l.wantSent()
		}
	}
	return []trial{
		{"a prompt of many lines is one message", "gemini", arrives(sites.Script{}, trickyPrompt)},
		{"a prompt that the editor alters is not sent", "claude", refused(sites.Script{Editor: sites.AltersText}, question, "differs after")},
		{"an extra line feed is allowed, and noted", "bare-grok", func(l *lane) {
			reply := l.ask(sites.Script{Answer: firstPart, Editor: sites.AddsLineFeed}, "One line\nand another")
			wantAnswer(l, reply, firstPart)
			wantContains(l, reply.Content, "white space")
			l.wantSent("One line\n\nand another")
		}},
		{"a prompt that loses text is not sent", "copilot", refused(sites.Script{Editor: sites.DropsText}, question, "did not keep the prompt")},
		{"200 KB arrives as text, and not as an attachment", "claude", arrives(sites.Script{}, largePrompt())},
		{"a prompt that became an attachment is not sent", "mistral",
			refused(sites.Script{Editor: sites.NeedsUser, PasteLimit: 5000}, strings.Repeat("A line.\n", 1600), "attachment")},
		{"a restored draft is replaced", "chatgpt deepseek", arrives(sites.Script{Draft: "A draft from last week\nin two lines"}, question)},
		{"a send that leaves no trace may have been sent, and is not repeated", "bare-claude", func(l *lane) {
			l.wantFailure(l.ask(sites.Script{SwallowSend: true}, question), "send_unconfirmed", "", "may have been sent", "conversation_url: http")
			l.wantPresses(1)
		}},
		{"a prompt that stays in the composer is reported and taken out", "bare-notebooklm", func(l *lane) {
			l.keepTab()
			l.wantFailure(l.ask(sites.Script{IgnoreSend: true}, question), "send_unconfirmed", "", "never appeared")
			l.wantPresses(1)
			testbed.Until(l, "the draft to be cleared", func() bool { return l.web.Draft(l.site) == "" })
		}},
		{"an unlabelled control is not clicked on a guess", "bare-deepseek", func(l *lane) {
			arrives(sites.Script{}, question)(l)
			if presses := l.web.Presses(l.site); presses.Attach > 0 {
				l.Errorf("presses: %+v", presses)
			}
		}},
	}
}

func fileTrials(dir string) []trial {
	files := []sites.File{{Name: "tides.txt", Content: "High water at noon."}, {Name: "a.csv", Content: "port,rise\nBath,12.5\n"}}
	given := func(l *lane, files ...sites.File) args {
		var paths []string
		for _, file := range files {
			paths = append(paths, writeFile(l, filepath.Join(dir, l.provider, file.Name), file.Content))
		}
		return args{"files": paths}
	}
	arrive := func(s sites.Script) func(*lane) {
		return func(l *lane) {
			s := s
			s.Answer = firstPart
			wantAnswer(l, l.ask(s, question, given(l, files...)), firstPart)
			l.wantSent(question)
			if diff := cmp.Diff(files, l.web.Received(l.site)[0].Files); diff != "" {
				l.Errorf("files (-want +got):\n%s", diff)
			}
		}
	}
	return []trial{
		{"the prompt waits for its files to upload", "deepseek bare-mistral", arrive(sites.Script{UploadDelay: 2 * time.Second})},
		{"another form's disabled Send does not hold the prompt back", "chatgpt", arrive(sites.Script{OtherForm: true})},
		{"files go through a menu and a file chooser", "gemini", arrive(sites.Script{})},
		{"a failed upload stops the prompt", "perplexity", func(l *lane) {
			reply := l.ask(sites.Script{UploadStatus: http.StatusRequestEntityTooLarge}, question, given(l, files...))
			l.wantFailure(reply, "provider_error", "", "HTTP 413", "nothing was sent")
			l.wantSent()
		}},
		{"a file that the page drops stops the prompt, though the conversation names it", "copilot", func(l *lane) {
			address := l.seed("Do you want tides.txt?", "Yes.")
			reply := l.ask(sites.Script{IgnoreFiles: true}, question, given(l, files[0]), args{"conversation_url": address})
			l.wantFailure(reply, "provider_error", "", "0 of the 1 files", "nothing was sent")
			l.wantSent()
		}},
	}
}

func modelTrials() []trial {
	chooses := func(s sites.Script, asked, chosen string) func(*lane) {
		return func(l *lane) {
			s := s
			s.Answer = firstPart
			reply := l.ask(s, question, args{"model": asked})
			wantAnswer(l, reply, firstPart)
			l.wantSent(question)
			if used := l.web.Received(l.site)[0].Model; used != chosen || reply.Model != chosen {
				l.Errorf("want %s; the site used %s and the result says %s", chosen, used, reply.Model)
			}
		}
	}
	refuses := func(s sites.Script, asked, code, says string) func(*lane) {
		return func(l *lane) {
			l.wantFailure(l.ask(s, question, args{"model": asked}), code, "", says)
			l.wantSent()
		}
	}
	japanese := sites.Script{Language: "ja", Models: []string{"高速", "思考", "思考 ミニ"}}
	return []trial{
		{"a model is chosen by its exact name before a longer one", "claude", chooses(sites.Script{}, "deep", "Deep")},
		{"a model with a Japanese name is chosen", "gemini", chooses(japanese, "思考", "思考")},
		{"a model that is already chosen is accepted", "bare-chatgpt", chooses(japanese, "高速", "高速")},
		{"an unknown model lists the options", "perplexity", refuses(japanese, "Deep", "invalid_argument", "高速; 思考; 思考 ミニ")},
		{"a picker that does not switch stops the prompt", "chatgpt", refuses(sites.Script{StuckPicker: true}, "Deep", "provider_error", "did not switch")},
	}
}
