// Command manual writes the packages' man pages and shell completions, from the programs' own command lines.
// Each program gets a tree like /usr/share, in the folder that is the only argument.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/cloudcli"
	"github.com/boomgate/boomgate/internal/cli/gatecli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	for _, root := range []*cobra.Command{gatecli.Command(), cloudcli.Command()} {
		cli.Prepare(root)
		root.InitDefaultVersionFlag()
		share := filepath.Join(os.Args[1], root.Name())
		if err := errors.Join(writePages(root, share), writeCompletions(root, share)); err != nil {
			log.Fatal(err)
		}
	}
}

func writePages(command *cobra.Command, share string) error {
	command.DisableAutoGenTag = true
	name := strings.ReplaceAll(command.CommandPath(), " ", "-")
	err := write(filepath.Join(share, "man/man1", name+".1.gz"), func(file io.Writer) error {
		page := gzip.NewWriter(file)
		header := &doc.GenManHeader{Source: "Boomgate " + command.Root().Version, Manual: "Boomgate"}
		return errors.Join(doc.GenMan(command, header, page), page.Close())
	})
	for _, below := range command.Commands() {
		if below.IsAvailableCommand() {
			err = errors.Join(err, writePages(below, share))
		}
	}
	return err
}

func writeCompletions(root *cobra.Command, share string) error {
	name := root.Name()
	return errors.Join(
		write(filepath.Join(share, "bash-completion/completions", name), func(w io.Writer) error { return root.GenBashCompletionV2(w, true) }),
		write(filepath.Join(share, "fish/vendor_completions.d", name+".fish"), func(w io.Writer) error { return root.GenFishCompletion(w, true) }),
		write(filepath.Join(share, "zsh/vendor-completions", "_"+name), root.GenZshCompletion),
	)
}

func write(path string, generate func(io.Writer) error) error {
	var content bytes.Buffer
	if err := errors.Join(generate(&content), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}
