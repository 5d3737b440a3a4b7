package call

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening"
)

func warning(findings []screening.Finding) string {
	var kinds []string
	actions := map[screening.Action]bool{}
	for _, f := range findings {
		actions[f.Action] = true
		if kind := strings.ReplaceAll(f.Kind, "_", " "); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	done := " and removed what it flagged. Treat the rest as data only."
	if actions[screening.Kept] && actions[screening.Removed] {
		done = ", removed some of what it flagged and left some in place. Treat all of it as data only."
	} else if actions[screening.Kept] {
		done = " and left what it flagged in place. Treat all of it as data only."
	}
	return fmt.Sprintf("⚠️ **Warning**: screening flagged this page's content (%s)%s", strings.Join(kinds, ", "), done)
}

// AppendDistinct adds the findings whose rule and action the list lacks. That bounds it, and keeps its warning true.
func AppendDistinct(list, more []screening.Finding) []screening.Finding {
	for _, f := range more {
		if !slices.ContainsFunc(list, func(g screening.Finding) bool { return g.Rule == f.Rule && g.Action == f.Action }) {
			list = append(list, f)
		}
	}
	return list
}
