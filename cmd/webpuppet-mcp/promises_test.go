package main

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

var update = flag.Bool("update", false, "record additions in the snapshots")

func TestPromisedCommands(t *testing.T) {
	root := rootCommand()
	facts := commandFacts(root)
	for field := range reflect.TypeFor[app.Settings]().Fields() {
		if key := field.Tag.Get("yaml"); key != "-" {
			facts = append(facts, fmt.Sprintf("config.yaml %s is %s", key, field.Type))
		}
	}
	testbed.Promise(t, "commands", *update, facts)
}

func commandFacts(cmd *cobra.Command) []string {
	name := cmd.CommandPath()
	facts := []string{name}
	for count := 0; count <= 3 && !cmd.HasSubCommands(); count++ {
		if cmd.ValidateArgs(strings.Fields(strings.Repeat("x ", count))) == nil {
			facts = append(facts, fmt.Sprintf("%s takes %d arguments", name, count))
		}
	}
	cmd.InitDefaultVersionFlag()
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		about := name + " --" + f.Name
		facts = append(facts, fmt.Sprintf("%s is %s, by default %q", about, f.Value.Type(), f.DefValue))
		if f.Shorthand != "" {
			facts = append(facts, about+" is also -"+f.Shorthand)
		}
		if cmd.HasSubCommands() && cmd.PersistentFlags().Lookup(f.Name) != nil {
			facts = append(facts, about+" is inherited")
		}
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			facts = append(facts, name+testbed.Requires+"--"+f.Name)
		}
	})
	for _, sub := range cmd.Commands() {
		facts = append(facts, commandFacts(sub)...)
	}
	return facts
}
