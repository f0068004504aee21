package cloudcli

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

type apiToken struct {
	ID string `json:"id"`
	account
	ExpiresAt time.Time `json:"expires_at"`
}

type tokenList struct {
	Tokens []apiToken `json:"tokens"`
}

func (l tokenList) String() string {
	return columns("ID\tNAME\tROLE\tLOTS\tEXPIRES", l.Tokens, func(t apiToken) []string {
		return []string{t.ID, t.Name, t.Role, t.lots(), t.ExpiresAt.Format(time.DateOnly)}
	})
}

func tokenCommand() *cobra.Command {
	command := &cobra.Command{Use: "token", Short: "Manage the tokens with which programs call the API"}
	c := newClient(command)
	command.AddCommand(
		listing[tokenList](c, "List the tokens", "/tokens"),
		createToken(c),
		removal(c, "revoke ID", "Revoke a token", "/tokens/"),
	)
	return command
}

func createToken(c *client) *cobra.Command {
	var terms struct {
		account
		Days int `json:"days"`
	}
	command := &cobra.Command{Use: "create NAME", Short: "Make a token and print it, this once", Args: cobra.ExactArgs(1)}
	terms.addFlags(command)
	command.Flags().IntVar(&terms.Days, "days", 365, "how long it lasts")
	command.RunE = func(command *cobra.Command, args []string) error {
		terms.Name = args[0]
		body, _ := json.Marshal(terms) // Strings and numbers always encode.
		issued, err := call[struct{ Token string }](command.Context(), c, "POST /tokens", body)
		if err == nil {
			_, err = fmt.Fprintln(command.OutOrStdout(), issued.Token)
		}
		return err
	}
	return command
}
