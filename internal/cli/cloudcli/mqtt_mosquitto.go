package cloudcli

import (
	"cmp"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
)

// mosquittoSettings takes the listener's port and address, and the directory.
const mosquittoSettings = `# Written by boomgate-cloud mqtt mosquitto. Its next run replaces any edit.
allow_anonymous false
acl_file %[2]s/boomgate.acl
# A larger message would drop the cloud's connection, and a retained one would do so for ever.
max_packet_size 1048576
# Without this, each exchange waits about 40 ms.
set_tcp_nodelay true

listener %[1]s
cafile %[2]s/authority.crt
crlfile %[2]s/revoked.crl
certfile %[2]s/mosquitto.crt
keyfile %[2]s/mosquitto.key
require_certificate true
use_identity_as_username true
# Without this, any client could evict another by taking its id.
use_username_as_clientid true
`

func mosquittoCommand(c *client) *cobra.Command {
	command := &cobra.Command{
		Use: "mosquitto", Short: "Write Mosquitto's settings, ACL, certificate and CRL; run it again after each change of gates or users", Args: cobra.NoArgs,
	}
	dirFlag := cli.RequiredFlag(command, "dir", "where to write the files; it should belong to Mosquitto's user")
	listen := command.Flags().String("listen", "", "Mosquitto's address (default: the port that gates are told, on every interface)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		dir, err := filepath.Abs(*dirFlag)
		if err != nil {
			return err
		}
		host, port, err := net.SplitHostPort(cmp.Or(*listen, ":"))
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		papers, err := certify(command.Context(), c, "/mosquitto", dir, "mosquitto")
		if err != nil {
			return err
		}
		listener := strings.TrimSpace(cmp.Or(port, papers.broker.Port()) + " " + host)
		err = writeAll(dir, map[string]string{"boomgate.acl": papers.ACL, "revoked.crl": papers.Revoked, "boomgate.conf": fmt.Sprintf(mosquittoSettings, listener, dir)})
		if err == nil {
			fmt.Fprintf(command.OutOrStdout(), "Put \"include_dir %s\" in mosquitto.conf, and reload Mosquitto. Its certificate ends on %s.\n", dir, papers.ExpiresAt.Format(time.DateOnly))
		}
		return err
	}
	return command
}
