package test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// accessCertificate writes cert.pem and key.pem for loopback, and returns a client that trusts them.
func accessCertificate(t *testing.T, dir string) *http.Client {
	lender := httptest.NewTLSServer(nil)
	t.Cleanup(lender.Close)
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	writeFile(t, filepath.Join(dir, "cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	writeFile(t, filepath.Join(dir, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return lender.Client()
}

func TestAnAdminSetsPeopleUpFromTheCommandLineOverHTTPS(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const https = "cert_file = 'cert.pem'\nkey_file = 'key.pem'\n"
	s.tables = fmt.Sprintf("%s[pay_page]\nlisten = %q\n%[1]s", https, rig.AnyPort)
	file, err := rig.WriteCloudFile(s.dir, s.tables)
	must(t, err)
	must(t, contains("a start with no certificate", run(t, program("boomgate-cloud")[0], "run", "--config", file).stderr, "cert_file", "cert.pem"))
	browser := accessCertificate(t, s.dir)
	s.start()

	cloud := append(program("boomgate-cloud"), "--url", s.URL, "--ca-file", filepath.Join(s.dir, "cert.pem"), "--token-file", filepath.Join(s.dir, "admin.token"))
	say := func(input, line string, mentions ...string) string {
		t.Helper()
		command := cloud.Command(strings.Fields(line)...)
		command.Stdin = strings.NewReader(input)
		output, err := command.CombinedOutput()
		must(t, contains(line, fmt.Sprintf("%s%v", output, err), mentions...))
		return strings.TrimSpace(string(output))
	}
	signIn := func(name, password string, status int) http.Header {
		t.Helper()
		response, err := browser.Post(s.URL+"/api/v1/session", "application/json", strings.NewReader(fmt.Sprintf(`{"name":%q,"password":%q}`, name, password)))
		must(t, err)
		response.Body.Close()
		must(t, same("the status of "+name+"'s sign-in", response.StatusCode, status))
		return response.Header
	}
	say("\ufeffsaved by Notepad\r\n", "account set 王芳 --role manager --lots central,annex", "王芳", "annex,central")
	must(t, contains("the cookie", signIn("王芳", "saved by Notepad", http.StatusOK).Get("Set-Cookie"), "HttpOnly", "Secure"))
	say("short\n", "account set omar --role viewer --all-lots", "10 characters", "exit status 1")
	say("", "account set omar --role viewer --all-lots", "no password", "exit status 1")
	say("", "account grant 王芳 --role viewer --all-lots", "viewer", "(all)")
	signIn("王芳", "saved by Notepad", http.StatusOK)

	const typed = "typed at a terminal"
	keyboard, terminal, err := pty.Open()
	must(t, err)
	defer keyboard.Close()
	command := cloud.Command("account", "set", "omar", "--role", "operator", "--lots", "central")
	command.Stdin = terminal
	asking, err := rig.Start(command)
	must(t, err)
	terminal.Close()
	awaitOutput := func(texts ...string) {
		t.Helper()
		eventually(t, func() error { return contains("the output", asking.Log(), texts...) })
	}
	for _, prompt := range []string{"Password: ", "Again: "} {
		awaitOutput(prompt)
		fmt.Fprint(keyboard, typed+"\r")
	}
	awaitOutput("omar", "operator")
	echoed, _ := io.ReadAll(keyboard) // It ends in an error once the command has exited.
	must(t, same("whether the password showed", strings.Contains(asking.Log()+string(echoed), typed), false))
	signIn("omar", typed, http.StatusOK)
	say("", "account remove omar")
	signIn("omar", typed, http.StatusUnauthorized)
	must(t, same("the accounts", say("", "account list --json"), `{"accounts":[{"name":"王芳","role":"viewer","all_lots":true}]}`))

	tokenFile := filepath.Join(s.dir, "robot.token")
	writeFile(t, tokenFile, say("", "token create robot --role manager --lots central --days 7"))
	say("", "account list --token-file "+tokenFile, "403", "needs the role admin")
	id := regexp.MustCompile(`\n(\S+) +admin/robot +manager +central`).FindStringSubmatch(say("", "token list", "admin/robot"))[1]
	say("", "token revoke "+id)
	say("", "audit --token-file "+tokenFile, "401")
	say("", "audit --limit 4", "delete-token", "list-accounts", "refused", "(stranger)", "--before")

	phones, err := s.AwaitLog(t.Context(), regexp.MustCompile(`pages for phones.*(https://[0-9.:]+)`))
	must(t, err)
	response, err := browser.Get(phones[0] + "/pay/nowhere")
	must(t, err)
	response.Body.Close()
	must(t, contains("the page for phones", response.Header.Get("Content-Type"), "text/html"))
}
