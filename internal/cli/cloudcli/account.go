package cloudcli

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
)

// grant is the rights of an account or a token.
type grant struct {
	Role    string   `json:"role"`
	AllLots bool     `json:"all_lots,omitempty"`
	Lots    []string `json:"lots,omitempty"`
}

func (g *grant) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&g.Role, "role", "", "viewer, operator, manager or admin")
	flags.StringSliceVar(&g.Lots, "lots", nil, "the lots that it is for, with commas between")
	flags.BoolVar(&g.AllLots, "all-lots", false, "every lot, and those made later")
	cobra.CheckErr(command.MarkFlagRequired("role"))
	command.MarkFlagsOneRequired("lots", "all-lots")
	command.MarkFlagsMutuallyExclusive("lots", "all-lots")
}

func (g grant) lots() string {
	if g.AllLots {
		return "(all)"
	}
	return strings.Join(g.Lots, ",")
}

type account struct {
	Name string `json:"name"`
	grant
}

type accountList struct {
	Accounts []account `json:"accounts"`
}

func (l accountList) String() string {
	return columns("NAME\tROLE\tLOTS", l.Accounts, func(a account) []string { return []string{a.Name, a.Role, a.lots()} })
}

func accountCommand() *cobra.Command {
	command := &cobra.Command{Use: "account", Short: "Manage who may sign in"}
	c := newClient(command)
	command.AddCommand(
		listing[accountList](c, "List the accounts", "/accounts"),
		putAccount(c, "set", "Make an account, or give one new rights and a new password", true),
		putAccount(c, "grant", "Give an account new rights, and keep its password", false),
		removal(c, "remove NAME", "Remove an account, with its sessions and tokens", "/accounts/"),
	)
	return command
}

func putAccount(c *client, verb, short string, withPassword bool) *cobra.Command {
	var terms struct {
		grant
		Password string `json:"password,omitempty"`
	}
	command := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	terms.addFlags(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if withPassword {
			if terms.Password, err = cli.NewSecret(command, "password"); err != nil {
				return err
			}
		}
		body, _ := json.Marshal(terms) // Strings always encode.
		stored, err := call[account](command.Context(), c, "PUT /accounts/"+url.PathEscape(args[0]), body)
		if err == nil {
			_, err = fmt.Fprintln(command.OutOrStdout(), accountList{[]account{stored}})
		}
		return err
	}
	return command
}
