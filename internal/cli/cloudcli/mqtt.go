package cloudcli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/secret"
)

const authorityFile = "authority.crt"

type mqttUser struct {
	Name      string    `json:"name"`
	Lots      []string  `json:"lots"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

type mqttUsers struct {
	Users []mqttUser `json:"users"`
}

func (l mqttUsers) String() string {
	return columns("NAME\tLOTS\tEXPIRES", l.Users, func(u mqttUser) []string {
		return []string{u.Name, strings.Join(u.Lots, ","), timeOrNone(u.ExpiresAt)}
	})
}

func mqttCommand() *cobra.Command {
	command := &cobra.Command{Use: "mqtt", Short: "Manage operators' MQTT clients, and set Mosquitto up"}
	c := newClient(command)
	command.AddCommand(
		addMQTTUser(c),
		putMQTTUser(c, "set", "Give a user other lots; its certificate holds"),
		listing[mqttUsers](c, "List the users", "/mqtt-users"),
		removal(c, "remove NAME", "Remove a user, and revoke its certificate", "/mqtt-users/"),
		mosquittoCommand(c),
	)
	return command
}

func putMQTTUser(c *client, verb, short string) *cobra.Command {
	command := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	lots := command.Flags().StringSlice("lots", nil, "the lots whose files the user may set, with commas between them")
	cobra.CheckErr(command.MarkFlagRequired("lots"))
	command.RunE = func(command *cobra.Command, args []string) error {
		body, _ := json.Marshal(map[string][]string{"lots": *lots}) // Strings always encode.
		_, err := c.send(command.Context(), "PUT /mqtt-users/"+url.PathEscape(args[0]), body)
		return err
	}
	return command
}

func addMQTTUser(c *client) *cobra.Command {
	command := putMQTTUser(c, "add", "Make a user and write its key and certificate; run it again to renew")
	dir, put := cli.RequiredFlag(command, "dir", "where to write the files"), command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := put(command, args); err != nil {
			return err
		}
		name := args[0]
		papers, err := certify(command.Context(), c, "/mqtt-users/"+name+"/certificate", *dir, name)
		if err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "The certificate ends on %s. Give mosquitto_pub, mosquitto_sub or mosquitto_rr:\n"+
			"  -V 311 -h %s -p %s -i %s --cafile %s --cert %s.crt --key %[6]s.key\n",
			papers.ExpiresAt.Format(time.DateOnly), papers.broker.Hostname(), papers.broker.Port(), papers.ClientID,
			filepath.Join(*dir, authorityFile), filepath.Join(*dir, name))
		return nil
	}
	return command
}

// brokerPapers is the answer to a certificate request. Only a user's has a ClientID, and only Mosquitto's an ACL and Revoked.
type brokerPapers struct {
	Broker, Authority, Certificate string
	ACL, Revoked                   string
	ClientID                       string    `json:"client_id"`
	ExpiresAt                      time.Time `json:"expires_at"`

	broker *url.URL
}

// certify writes NAME.crt for the key in NAME.key, which it makes if that is missing. The key is never sent.
func certify(ctx context.Context, c *client, path, dir, name string) (papers brokerPapers, err error) {
	keyFile := filepath.Join(dir, name+".key")
	key, err := pki.EnsureKey(keyFile)
	if err != nil {
		return papers, err
	}
	request, err := pki.NewRequest(key)
	if err != nil {
		return papers, err
	}
	body, _ := json.Marshal(map[string]string{"request": request}) // Strings always encode.
	if papers, err = call[brokerPapers](ctx, c, "POST "+path, body); err != nil {
		return papers, fmt.Errorf("no certificate for %s: %w", keyFile, err)
	}
	if papers.broker, err = url.Parse(papers.Broker); err != nil {
		return papers, err
	}
	return papers, writeAll(dir, map[string]string{authorityFile: papers.Authority, name + ".crt": papers.Certificate})
}

func writeAll(dir string, files map[string]string) error {
	for name, content := range files {
		if err := secret.Write(filepath.Join(dir, name), []byte(content)); err != nil {
			return err
		}
	}
	return nil
}
