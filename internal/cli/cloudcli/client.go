package cloudcli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/credentials"
	"github.com/boomgate/boomgate/internal/secret"
)

const answerWithin = 2 * time.Minute

// client asks a running cloud, so a command is checked and audited like any other request.
type client struct{ url, tokenFile, caFile string }

// newClient adds the flags that say which cloud a command and those below it ask.
func newClient(command *cobra.Command) *client {
	c, flags := &client{}, command.PersistentFlags()
	flags.StringVar(&c.url, "url", "http://127.0.0.1:8090", "the cloud's address")
	flags.StringVar(&c.tokenFile, "token-file", "admin.token", "a file that holds an API token")
	flags.StringVar(&c.caFile, "ca-file", "", "the authority of the cloud's HTTPS certificate, if the system does not know it")
	return c
}

// send calls a route given as "METHOD /path", under /api/v1, and returns the answer's body.
func (c *client) send(ctx context.Context, route string, body []byte) ([]byte, error) {
	token, err := secret.Read(c.tokenFile)
	if err != nil {
		return nil, fmt.Errorf("--token-file: %w", err)
	}
	trust, _, err := credentials.Load(config.Credentials{CAFile: c.caFile})
	if err != nil {
		return nil, err
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.url, "/")+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("--url: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: answerWithin, Transport: &http.Transport{TLSClientConfig: trust}}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the cloud: %w", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		return nil, refusal(response.Status, answer)
	}
	return answer, err
}

// call is send with a JSON answer.
func call[Answer any](ctx context.Context, c *client, route string, body []byte) (answer Answer, err error) {
	text, err := c.send(ctx, route, body)
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	return answer, err
}

func refusal(status string, answer []byte) error {
	var problem struct {
		Detail string
		Errors []struct{ Location, Message string }
	}
	_ = json.Unmarshal(answer, &problem) // A proxy's page has only its status to give.
	causes := problem.Detail
	for _, cause := range problem.Errors {
		causes += "\n  " + strings.TrimSpace(cause.Location+" "+cause.Message)
	}
	return fmt.Errorf("the cloud answered %s: %s", status, causes)
}
