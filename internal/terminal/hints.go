package terminal

import "strings"

var commandWords = strings.NewReplacer(
	"webpuppet_list_providers", "`webpuppet-mcp providers`",
	"webpuppet_provider_capabilities", "`webpuppet-mcp providers`",
	"webpuppet_result with the conversation_url", "`webpuppet-mcp runs export` with the conversation's address",
	"webpuppet_result and the conversation_url", "`webpuppet-mcp runs export` and the conversation's address",
	"webpuppet_result with run_id", "`webpuppet-mcp runs show` with the id",
	"wait for it with webpuppet_result, or cancel it", "wait for it to end",
	"look at the page with webpuppet_screenshot", "look at the page with `webpuppet-mcp doctor PROVIDER`",
	"webpuppet_intervention_status shows the wait, and webpuppet_intervention_complete ends it", "`webpuppet-mcp console` shows the wait",
	"webpuppet_intervention_status", "`webpuppet-mcp console`",
	"call webpuppet_resume when the user says so", "resume it in `webpuppet-mcp console`",
	"close a session with webpuppet_session_close, or try", "try",
	", or use webpuppet_session_open", "",
	"conversation_url", "--conversation-url",
	"project_url", "--project-url",
	"with files", "with --file",
	"part in files", "part in a --file",
	"call again", "run it again",
)

// ForCommand rewords an error of a prompt's tools, so that it names commands and flags.
func ForCommand(text string) string { return commandWords.Replace(text) }
