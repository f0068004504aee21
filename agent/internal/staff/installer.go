package staff

import (
	"os"
	"os/user"
	"path/filepath"
	"strconv"
)

// InstallerHeader carries the account of whoever shows the installer's token.
const InstallerHeader = "Boomgate-Installer"

// TokenFile holds the token by which a gate knows its own tools. Whoever can read it could also open the store.
func TokenFile(dataDir string) string { return filepath.Join(dataDir, "installer.token") }

// Installer is the author of what an account of this computer does with those tools.
func Installer(account string) Person { return Person{Name: "installer:" + account} }

// Account names whoever runs this program, also through sudo.
func Account() string {
	if name := os.Getenv("SUDO_USER"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}
