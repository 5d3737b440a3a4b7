package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/install"
	"github.com/webpuppet/webpuppet/internal/terminal"
)

type installer struct {
	config                   string
	dryRun, uninstall, skill bool
	out                      io.Writer
}

func installCommand() *cobra.Command {
	var o installer
	cmd := &cobra.Command{
		Use:   "install CLIENT",
		Short: "Register this server in vscode, claude-desktop, claude-code, cursor or codex",
		Long: "Registers this binary as `webpuppet` in vscode, claude-desktop, claude-code, cursor or codex.\n" +
			"The global flags that you give become the server's. The rest of the client's config is kept.",
		Example: "  webpuppet-mcp install claude-code --skill\n  webpuppet-mcp install vscode --config .vscode/mcp.json --tools page --policy ./policy.yaml",
		Args:    argsFromUsage,
		RunE:    o.run,
	}
	f := cmd.Flags()
	f.StringVar(&o.config, "config", "", "edit this `FILE` (default the client's config for your user)")
	f.BoolVar(&o.dryRun, "dry-run", false, "say what would change, and write nothing")
	f.BoolVar(&o.uninstall, "uninstall", false, "take the entry out")
	f.BoolVar(&o.skill, "skill", false, "also put the agent skill among the client's skills")
	return cmd
}

func skillCommand() *cobra.Command {
	return &cobra.Command{
		Use: "skill", Short: "Print the agent skill, a SKILL.md", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), install.Skill)
			return err
		},
	}
}

func (o *installer) run(cmd *cobra.Command, args []string) error {
	o.out = cmd.OutOrStdout()
	if cmd.Flags().Changed("config") && o.config == "" {
		return errors.New("--config is empty; name a file, or leave the flag out")
	}
	client, err := install.Find(args[0], o.config)
	if err != nil {
		return err
	}
	if o.uninstall {
		return o.remove(client)
	}
	given := cmd.Root().PersistentFlags()
	settings, err := app.Load(given)
	if err != nil {
		return err
	}
	entry, err := install.NewEntry(given, settings)
	if err != nil {
		return err
	}
	if err := install.CheckSettings(settings); err != nil {
		return err
	}
	return o.add(client, entry)
}

func (o *installer) add(client install.Client, entry install.Entry) error {
	config, err := client.Register(entry)
	skill := &install.Change{}
	if err == nil && o.skill {
		skill, err = client.AddSkill()
	}
	if err == nil {
		err = o.apply(config, "Registered webpuppet in %s", "Would register webpuppet in %s", "webpuppet is already registered in %s")
	}
	if err != nil {
		return err
	}
	o.printf("%s", entry)
	if o.skill {
		if err := o.apply(skill, "Wrote the skill to %s", "Would write the skill to %s", "The skill is already at %s"); err != nil {
			return err
		}
	}
	for _, name := range entry.Omitted {
		o.printf("%s may hold a secret, so it is left out; give it as a flag, or in config.yaml.", name)
	}
	if entry.HasSecret() && config.ReadableByOthers() {
		o.printf("The entry holds a secret, and other users may read the file; `chmod 600` it.")
	}
	if config.Needed() && !o.dryRun {
		o.printf("%s", client.Reload)
	}
	return nil
}

func (o *installer) remove(client install.Client) error {
	config, err := client.Unregister()
	if err == nil {
		err = o.apply(config, "Removed webpuppet from %s", "Would remove webpuppet from %s", "webpuppet is not registered in %s")
	}
	path, current := client.InstalledSkill()
	switch {
	case err != nil || path == "":
	case !o.skill && (!current || o.config != ""): // the user has edited it, or another config still needs it
		o.printf("The skill at %s stays; add --skill to remove it.", path)
	case o.dryRun:
		o.printf("Would remove the skill at %s", path)
	default:
		if err = client.RemoveSkill(); err == nil {
			o.printf("Removed the skill at %s", path)
		}
	}
	return err
}

func (o *installer) apply(change *install.Change, done, would, unneeded string) error {
	switch {
	case !change.Needed():
		o.printf(unneeded, change.Path)
	case o.dryRun:
		o.printf(would, change.Path)
	default:
		if err := change.Apply(); err != nil {
			return err
		}
		if o.printf(done, change.Path); change.Backup() != "" {
			o.printf("  backup:  %s", change.Backup())
		}
	}
	return nil
}

func (o *installer) printf(format string, args ...any) {
	_, _ = fmt.Fprintln(o.out, terminal.Text(fmt.Sprintf(format, args...)))
}
