package task

import (
	"context"
	"encoding/json"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/steps"
)

// Model is the planner: a chat provider, or else the endpoint behind the tool ask_model.
type Model struct {
	Provider string
	// AcceptsImages says that it can be given a picture.
	AcceptsImages bool
}

// modelClient is one task's use of a model. Each message is self-contained, so nothing depends on what the model recalls.
type modelClient struct {
	Model
	job          *steps.Job
	conversation string
	calls        int
}

// plannerKey marks the calls of a task, which alone may use the owner's endpoint.
type plannerKey struct{}

// IsPlanner reports whether a call is a task's own question to its model.
func IsPlanner(ctx context.Context) bool { return ctx.Value(plannerKey{}) != nil }

// ask returns the model's screened answer. picture is a file's path, or empty.
func (t *modelClient) ask(ctx context.Context, message, picture string) (answer string, err error) {
	if t.calls++; t.Provider == "" {
		reply, err := t.job.Do(context.WithValue(ctx, plannerKey{}, true), "ask_model", steps.Args{"instructions": instructions, "message": message, "picture": picture})
		if err != nil {
			return "", err
		}
		err = json.Unmarshal(reply.Value, &answer)
		return answer, err
	}
	// One conversation for each task keeps the owner's list of chats short.
	args := steps.Args{"provider": t.Provider, "message": message, "session_id": "", "conversation_url": t.conversation}
	if t.conversation == "" {
		args["context"] = instructions
	}
	if picture != "" {
		args["files"] = []string{picture}
	}
	reply, err := t.job.Do(ctx, "prompt", args)
	var result prompt.Result
	if err == nil {
		err = json.Unmarshal(reply.Data, &result)
	}
	t.conversation = result.Conversation
	return result.Text, err
}

// refusal rejects a model's reply. The model is given the reason and may try again.
func refusal(format string, args ...any) *fault.Error {
	return fault.New(fault.ModelError, format, args...)
}
