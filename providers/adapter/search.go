package adapter

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// emptySearchQuiet is how long a page must stay without results after its search has been answered.
const emptySearchQuiet = 1500 * time.Millisecond

// search opens the query's address and returns the results as a list of links.
func (e *engine) search(ctx context.Context) error {
	if err := e.Owner.Submitting(ctx, 0); err != nil {
		return err
	}
	record := traffic.Watch(e.Page.Tab)
	defer record.Stop()
	var (
		stable stability
		links  []Citation
	)
	address := strings.ReplaceAll(e.Site.URL, "{query}", url.QueryEscape(strings.Join(strings.Fields(e.Prompt), " ")))
	settled, err := e.openAndWait(ctx, address, func(time.Duration) (bool, error) {
		var page struct {
			Links    []Citation
			Selector string
		}
		if err := e.query(ctx, "readResults", &page); err != nil {
			return false, err
		}
		if links = e.results(page.Links); len(links) > 0 {
			e.recordDrift("result", e.Site.Selectors.Result, page.Selector)
		}
		answered, err := e.searchAnswered(record.Streams())
		idle := e.Page.Document().Fetching == 0
		quiet := stable.observe(fmt.Sprint(links, answered, idle))
		return len(links) > 0 && idle && quiet > historyQuiet || answered && quiet > emptySearchQuiet, err
	})
	if err != nil {
		return err
	}
	if !settled && len(links) == 0 {
		return e.providerChanged("result", "neither results nor the search's own request were found")
	}
	if err := e.Page.Require(ctx, e.Scope, policy.ReadResponse); err != nil {
		return err
	}
	e.answer.Whole, e.answer.WaitingFor = settled, "the list of results to stop changing"
	e.answer.Citations, e.answer.Content = links, screening.Page{HTML: listOf(links), URL: address}
	return nil
}

// searchAnswered reports whether the request that fetches the results has ended well.
func (e *engine) searchAnswered(streams []traffic.Stream) (answered bool, err error) {
	for _, f := range streams {
		if f.Open || !slices.ContainsFunc(e.Site.AnswerRequest, func(name string) bool { return strings.Contains(f.URL, name) }) {
			continue
		}
		answered, err = !f.Failed(), nil
		if !answered && !f.Challenge {
			err = fault.New(fault.ProviderError, "the search request of %s failed (HTTP status %d) %s", e.Site.Name, f.Status, f.NetworkError)
		}
	}
	return answered, err
}

// results keeps one link for each result, under the first title that it has.
func (e *engine) results(links []Citation) (results []Citation) {
	for _, link := range links {
		if e.Site.Conversation != "" && !e.Site.IsConversation(link.URL) {
			continue
		}
		address, _, _ := strings.Cut(link.URL, "#")
		address, _, _ = strings.Cut(address, "?")
		link.URL = strings.TrimSuffix(address, "/")
		switch i := slices.IndexFunc(results, func(r Citation) bool { return r.URL == link.URL }); {
		case i < 0:
			results = append(results, link)
		case results[i].Title == "":
			results[i].Title = link.Title
		}
	}
	return results
}

func listOf(links []Citation) string {
	if len(links) == 0 {
		return "<p>The search found nothing.</p>"
	}
	var list strings.Builder
	for _, link := range links {
		fmt.Fprintf(&list, `<li><a href="%s">%s</a></li>`, html.EscapeString(link.URL), html.EscapeString(cmp.Or(link.Title, link.URL)))
	}
	return "<ol>" + list.String() + "</ol>"
}
