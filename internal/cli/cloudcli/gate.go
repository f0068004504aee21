package cloudcli

import (
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/sync/wire"
)

type fleetGate struct {
	ID      string           `json:"id"`
	Lot     string           `json:"lot"`
	Online  bool             `json:"online"`
	HeardAt time.Time        `json:"heard_at,omitzero"`
	Status  *wire.GateStatus `json:"status,omitempty"`
}

type fleetGates struct {
	Gates []fleetGate `json:"gates"`
}

func (l fleetGates) String() string {
	return columns("GATE\tLOT\tONLINE\tLAST HEARD", l.Gates, func(g fleetGate) []string {
		return []string{g.ID, g.Lot, strconv.FormatBool(g.Online), timeOrNone(g.HeardAt)}
	})
}

type gateCertificate struct {
	Serial    string    `json:"serial"`
	Key       string    `json:"key"`
	IssuedAt  time.Time `json:"issued_at"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

type gateCertificates struct {
	Certificates []gateCertificate `json:"certificates"`
}

func (l gateCertificates) String() string {
	return columns("KEY\tISSUED\tEXPIRES\tREVOKED", l.Certificates, func(c gateCertificate) []string {
		return []string{fmt.Sprintf("%.16s", c.Key), timeOrNone(c.IssuedAt), timeOrNone(c.ExpiresAt), timeOrNone(c.RevokedAt)}
	})
}

func timeOrNone(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

func gateCommand() *cobra.Command {
	command := &cobra.Command{Use: "gate", Short: "Add, enroll and shut out gates"}
	c := newClient(command)
	remove := func(below string) func(*cobra.Command, string) error {
		return func(command *cobra.Command, path string) error {
			_, err := c.send(command.Context(), "DELETE "+path+below, nil)
			return err
		}
	}
	command.AddCommand(
		inviteGate(c, "add", "Register a gate, and print its one-time token", true),
		inviteGate(c, "token", "Print a new one-time token for a gate, in place of its last", false),
		listing[fleetGates](c, "List the gates", "/gates"),
		listCertificates(c),
		aboutGate("revoke", "Revoke a gate's certificates; it stays registered, and can enroll again", remove("/certificates")),
		aboutGate("remove", "Take a gate out of its lot, and revoke its certificates", remove("")),
	)
	return command
}

// aboutGate is a command whose work is given the gate's path in the API.
func aboutGate(verb, short string, work func(command *cobra.Command, path string) error) *cobra.Command {
	command := &cobra.Command{Use: verb + " GATE", Short: short, Args: cobra.ExactArgs(1)}
	lot := cli.RequiredFlag(command, "lot", "the gate's lot")
	command.RunE = func(command *cobra.Command, args []string) error {
		return work(command, "/lots/"+url.PathEscape(*lot)+"/gates/"+url.PathEscape(args[0]))
	}
	return command
}

func inviteGate(c *client, verb, short string, register bool) *cobra.Command {
	var hours int
	command := aboutGate(verb, short, func(command *cobra.Command, path string) error {
		var progress string
		if register {
			if _, err := c.send(command.Context(), "PUT "+path, nil); err != nil {
				return err
			}
			progress = "the gate is registered, but has no token: "
		}
		invitation, err := call[struct {
			Token     string
			ExpiresAt time.Time `json:"expires_at"`
		}](command.Context(), c, fmt.Sprintf("POST %s/enrollment?hours=%d", path, hours), nil)
		if err != nil {
			return fmt.Errorf("%s%w", progress, err)
		}
		fmt.Fprintf(command.ErrOrStderr(), "Give this to \"boomgate enroll\" on the gate, before %s:\n", invitation.ExpiresAt.Format(time.RFC3339))
		_, err = fmt.Fprintln(command.OutOrStdout(), invitation.Token)
		return err
	})
	command.Flags().IntVar(&hours, "hours", 24, "how long the token is good for, up to 720")
	return command
}

func listCertificates(c *client) *cobra.Command {
	var show func(fmt.Stringer) error
	command := aboutGate("certificates", "List a gate's certificates", func(command *cobra.Command, path string) error {
		list, err := call[gateCertificates](command.Context(), c, "GET "+path+"/certificates", nil)
		if err != nil {
			return err
		}
		return show(list)
	})
	show = cli.JSONFlag(command)
	return command
}
