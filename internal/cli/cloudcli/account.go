package cloudcli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/boomgate/boomgate/config"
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
			if terms.Password, err = newPassword(command); err != nil {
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

// newPassword asks twice at a terminal, and otherwise reads standard input. Other users can see a command's arguments.
func newPassword(command *cobra.Command) (password string, err error) {
	if input, ok := command.InOrStdin().(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		password, err = askTwice(input, command.ErrOrStderr())
	} else {
		password, err = pipedPassword(command.InOrStdin())
	}
	if err == nil && password == "" {
		err = errors.New("no password was given")
	}
	return password, err
}

func askTwice(input *os.File, prompts io.Writer) (string, error) {
	// In raw mode Ctrl-C ends the reading, where a signal would leave the terminal with no echo.
	before, err := term.MakeRaw(int(input.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(input.Fd()), before) //nolint:errcheck // The terminal has gone.
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{input, prompts}, "")
	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		if typed[i], err = terminal.ReadPassword(prompt); err != nil {
			return "", fmt.Errorf("no password was given: %w", err)
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ")
	}
	return typed[0], nil
}

func pipedPassword(input io.Reader) (string, error) {
	const enough = 4 << 10
	text, err := io.ReadAll(io.LimitReader(input, enough))
	if err == nil {
		text, err = config.Text(text)
	}
	password := strings.TrimRight(string(text), "\r\n")
	if strings.ContainsAny(password, "\r\n") {
		return "", errors.New("standard input must hold the password alone, on one line")
	}
	return password, err
}
