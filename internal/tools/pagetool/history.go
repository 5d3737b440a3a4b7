package pagetool

import (
	"encoding/json"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/session"
)

// RecordAction adds a call that has acted to its session's history, with the elements that its targets resolved
// to.
func (v Pages) RecordAction(c *call.Call, s *session.Session, found map[string]dom.Query) {
	var args map[string]any
	if !v.RecordsHistory || json.Unmarshal(c.Arguments, &args) != nil || args == nil {
		return
	}
	delete(args, "session_id")
	replaceTargets(args, found)
	s.History.Add(session.Action{Tool: c.Tool, Args: args, Size: len(c.Arguments)})
}

// recordNavigation is RecordAction for a navigation by any tool.
func (v Pages) recordNavigation(s *session.Session, to Navigation) {
	if address := to.To.Request().URL; v.RecordsHistory && to.Action == "" {
		s.History.Add(session.Action{Tool: "navigate", Args: map[string]any{"url": address}, Size: len(address)})
	} else if v.RecordsHistory {
		s.History.Add(session.Action{Tool: "navigate", Args: map[string]any{"action": to.Action}})
	}
}

func replaceTargets(args map[string]any, found map[string]dom.Query) {
	for name, value := range args {
		switch v := value.(type) {
		case string:
			if query, ok := dom.QueryFor(found, v); ok && dom.IsTargetArgument(name) {
				args[name] = query
			}
		case map[string]any:
			replaceTargets(v, found)
		case []any:
			for _, item := range v {
				if inner, ok := item.(map[string]any); ok {
					replaceTargets(inner, found)
				}
			}
		}
	}
	if query, _ := args["target"].(dom.Query); query.Secret {
		for _, name := range []string{"text", "value"} {
			if args[name] != nil {
				args[name] = session.Redacted{}
			}
		}
	}
}
