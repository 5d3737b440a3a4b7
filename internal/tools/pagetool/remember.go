package pagetool

import (
	"encoding/json"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/session"
)

// Remember adds a call that has acted to its session's history, with the elements that its targets led to.
func (v Pages) Remember(c *call.Call, s *session.Session, found map[string]dom.Query) {
	var args map[string]any
	if !v.Remembers || json.Unmarshal(c.Arguments, &args) != nil || args == nil {
		return
	}
	delete(args, "session_id")
	replaceTargets(args, found)
	s.History.Add(session.Action{Tool: c.Tool, Args: args, Size: len(c.Arguments)})
}

// rememberOpening is Remember for an address that any tool has opened.
func (v Pages) rememberOpening(s *session.Session, to Move) {
	if address := to.To.Request().URL; v.Remembers && to.Action == "" {
		s.History.Add(session.Action{Tool: "navigate", Args: map[string]any{"url": address}, Size: len(address)})
	} else if v.Remembers {
		s.History.Add(session.Action{Tool: "navigate", Args: map[string]any{"action": to.Action}})
	}
}

func replaceTargets(args map[string]any, found map[string]dom.Query) {
	for name, value := range args {
		switch v := value.(type) {
		case string:
			if sought, ok := dom.FoundBy(found, v); ok && dom.IsTargetArgument(name) {
				args[name] = sought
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
	if sought, _ := args["target"].(dom.Query); sought.Secret {
		for _, name := range []string{"text", "value"} {
			if args[name] != nil {
				args[name] = session.Redacted{}
			}
		}
	}
}
