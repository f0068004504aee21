package rig

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// Lot describes a lot file. Its zero value is the lot "central", at 5.00 CNY for each started hour.
type Lot struct {
	ID      string
	Version int
	Price   string
	Zone    string
	// Keys are more top-level lines.
	Keys string
}

func (l Lot) Name() string { return cmp.Or(l.ID, "central") }

func (l Lot) Text() []byte {
	return fmt.Appendf(nil, `lot = %q
version = %d
currency = "CNY"
time_zone = %q
%s

[[tariff]]
steps = [{ every = "1h", price = %q }]
`, l.Name(), max(l.Version, 1), cmp.Or(l.Zone, "Asia/Shanghai"), l.Keys, cmp.Or(l.Price, "5.00"))
}

// WriteCloudFile writes a cloud file in dir and returns its path. Tables are more lines, such as an [mqtt] table.
func WriteCloudFile(dir, tables string) (string, error) {
	path := filepath.Join(dir, "cloud.toml")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, fmt.Appendf(nil, "listen = %q\n%s\n", AnyPort, tables), 0o600)
}

// EmbeddedBroker is the table of a cloud file that runs its own broker.
func EmbeddedBroker(address string) string { return fmt.Sprintf("[mqtt]\nlisten = %q\n", address) }

// Uplink is the table of a gate file that connects it to a broker.
func Uplink(url string) string { return fmt.Sprintf("[cloud]\nbroker = %q\n", url) }
