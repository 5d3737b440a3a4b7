package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

type conversation struct {
	Provider string        `json:"provider"`
	URL      string        `json:"conversation_url"`
	Turns    []prompt.Turn `json:"turns"`
}

func (o *runsOptions) export(cmd *cobra.Command, a *app.App, args []string) error {
	c, readErr := conversationOf(cmd, a, args[0])
	if readErr != nil && !errors.Is(readErr, errUnconfirmed) {
		return readErr
	} else if o.json {
		return cmp.Or(json.NewEncoder(cmd.OutOrStdout()).Encode(c), readErr)
	}
	parts := []string{"# A conversation with " + c.Provider, c.URL}
	for _, turn := range c.Turns {
		parts = append(parts, turn.Heading(), turn.Markdown())
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")))
	return cmp.Or(err, readErr)
}

func conversationOf(cmd *cobra.Command, a *app.App, name string) (conversation, error) {
	if strings.Contains(name, "/") {
		r, err := readSite(cmd, a, "history", map[string]any{"conversation_url": name})
		return conversation{r.Provider, r.Conversation, r.Turns}, err
	}
	row, err := findRun(cmd, a, name)
	if err != nil {
		return conversation{}, err
	}
	rows, err := a.Store.Conversation(cmd.Context(), row)
	if err != nil {
		return conversation{}, err
	}
	turns, err := prompt.TurnsOf(rows)
	return conversation{row.Provider, row.Conversation, turns}, err
}
